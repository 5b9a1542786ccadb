// Random programs with branches, loops, calls, locals and spills: as MIR from before prologepilog, and as a plain
// JavaScript model that gives their results.
import fc from "fast-check";
import { kernargPointer, mirFile, scratchAccess } from "./compile.js";

const MAX_DEPTH = 3;
const SPILL_SLOT = (depth) => `%stack.${depth}`;
const LOCAL = (depth) => `%stack.${MAX_DEPTH + depth}`;
const constant = fc.integer({ min: 1, max: 5000 });

function statements(depth) {
  const kind = (name, fields = {}) => fc.record({ kind: fc.constant(name), ...fields });
  const simple = [
    kind("keep", { constant }),
    kind("mix"),
    kind("load"),
    kind("store"),
    kind("call", { skip: fc.nat(1) }),
  ];
  if (depth === MAX_DEPTH) return fc.array(fc.oneof(...simple), { maxLength: 2 });
  const body = statements(depth + 1);
  const nested = [
    kind("loop", { body, count: fc.integer({ min: 1, max: 2 }) }),
    kind("branch", { body, bit: fc.nat(3) }),
    kind("spill", { body, width: fc.constantFrom(1, 2, 4) }),
    kind("scalarSpill", { body, constant }),
    kind("local", { body, viaPointer: fc.boolean(), keepsScc: fc.boolean() }),
  ];
  return fc.array(fc.oneof(...simple, ...nested), { minLength: 1, maxLength: 3 });
}

const randomFunction = fc.record({
  body: statements(0),
  localSize: fc.constantFrom(4, 20, 3000),
  localAlignment: fc.constantFrom(4, 4, 16, 64),
});

/** The first function is the kernel. Each calls only those after it. */
export const randomProgram = fc.array(randomFunction, { minLength: 2, maxLength: 3 });

/** `value` is v0, which calls take and return. `kept` is v40, which they must preserve. */
function evaluate(functions, index, input, start) {
  let value = start;
  let kept = start;
  const add = (amount) => {
    value = (value + amount) >>> 0;
  };
  const around = (body, amount) => {
    runAll(body);
    add(amount);
  };
  const steps = {
    keep: ({ constant }) => {
      kept = (value + constant) >>> 0;
    },
    mix: () => add(value ^ kept),
    load: () => add(input),
    store: () => {},
    call: ({ skip }) => {
      if (functions[index + 1 + skip]) value = evaluate(functions, index + 1 + skip, input, value);
    },
    loop: ({ body, count }) => Array.from({ length: count }, () => runAll(body)),
    branch: ({ body, bit }) => (value >>> bit) & 1 && runAll(body),
    spill: ({ body, width }) => around(body, width * value + (width * (width - 1)) / 2),
    scalarSpill: ({ body, constant }) => around(body, constant),
    local: ({ body }) => around(body, value),
  };
  function runAll(body) {
    for (const statement of body) steps[statement.kind](statement);
  }
  runAll(functions[index].body);
  return (value + kept) >>> 0;
}

export const expectedResults = (functions, inputs) => inputs.map((input, id) => evaluate(functions, 0, input, id));

const tuple = (prefix, first, count) =>
  `$${Array.from({ length: count }, (_, at) => `${prefix}${first + at}`).join("_")}`;
const valu = (to, opcode, ...sources) => `${to} = ${opcode}_e32 ${sources.join(", ")}, implicit $exec`;
const addToValue = (source) => valu("$vgpr0", "V_ADD_U32", source, "$vgpr0");
const STORE_VALUE = "GLOBAL_STORE_DWORD_SADDR $vgpr41, $vgpr0, $sgpr38_sgpr39, 0, 0, implicit $exec";

/** v41 is the work-item's offset in the buffers at s[36:37] and s[38:39]. */
class Writer {
  blocks = 0;

  constructor(functions, index, target, waveSize) {
    Object.assign(this, { functions, index, target, waveSize });
  }

  all(body, depth) {
    return body.flatMap((statement) => this[statement.kind](statement, depth));
  }

  keep = ({ constant }) => [valu("$vgpr40", "V_ADD_U32", constant, "$vgpr0")];
  mix = () => [valu("$vgpr1", "V_XOR_B32", "$vgpr0", "$vgpr40"), addToValue("$vgpr1")];
  load = () => ["$vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr36_sgpr37, $vgpr41, 0, 0, implicit $exec", addToValue("$vgpr1")];
  store = () => [STORE_VALUE];

  call({ skip }) {
    const callee = this.index + 1 + skip;
    if (callee >= this.functions.length) return [];
    const [low, high] = ["lo", "hi"].map((word) => `target-flags(amdgpu-rel32-${word}) @f${callee}`);
    const mask = /^gfx9(0a|4|5)/.test(this.target) ? "csr_amdgpu_gfx90ainsts" : "csr_amdgpu";
    return [
      `$sgpr16_sgpr17 = SI_PC_ADD_REL_OFFSET ${low}, ${high}, implicit-def dead $scc`,
      `$sgpr30_sgpr31 = SI_CALL $sgpr16_sgpr17, @f${callee}, ${mask}, implicit $vgpr0, implicit $vgpr41, implicit $sgpr36_sgpr37_sgpr38_sgpr39, implicit-def $vgpr0`,
    ];
  }

  loop({ body, count }, depth) {
    const [top, after] = [++this.blocks, ++this.blocks];
    const counter = `$sgpr${48 + depth}`;
    return [
      `${counter} = S_MOV_B32 ${count}`,
      `bb.${top}:`,
      ...this.all(body, depth + 1),
      `${counter} = S_ADD_I32 ${counter}, -1, implicit-def dead $scc`,
      `S_CMP_LG_U32 ${counter}, 0, implicit-def $scc`,
      `S_CBRANCH_SCC1 %bb.${top}, implicit $scc`,
      `bb.${after}:`,
    ];
  }

  branch({ body, bit }, depth) {
    const [taken, join] = [++this.blocks, ++this.blocks];
    const [saved, half] = [tuple("sgpr", 64 + 2 * depth, this.waveSize / 32), this.waveSize === 32 ? "_lo" : ""];
    return [
      valu("$vgpr1", "V_AND_B32", 1 << bit, "$vgpr0"),
      "V_CMP_NE_U32_e32 0, $vgpr1, implicit-def $vcc, implicit $exec",
      `${saved} = S_AND_SAVEEXEC_B${this.waveSize} $vcc${half}, implicit-def $exec, implicit-def $scc, implicit $exec`,
      `S_CBRANCH_EXECZ %bb.${join}, implicit $exec`,
      `bb.${taken}:`,
      ...this.all(body, depth + 1),
      `bb.${join}:`,
      `$exec${half} = S_OR_B${this.waveSize} $exec${half}, ${saved}, implicit-def $scc`,
    ];
  }

  spill({ body, width }, depth) {
    const parts = Array.from({ length: width }, (_, at) => `$vgpr${4 + at}`);
    const rest = `${SPILL_SLOT(depth)}, $sgpr32, 0, implicit $exec`;
    return [
      ...parts.map((part, at) => valu(part, "V_ADD_U32", at, "$vgpr0")),
      `SI_SPILL_V${32 * width}_SAVE ${tuple("vgpr", 4, width)}, ${rest}`,
      ...this.all(body, depth + 1),
      `${tuple("vgpr", 4, width)} = SI_SPILL_V${32 * width}_RESTORE ${rest}`,
      ...parts.map(addToValue),
    ];
  }

  scalarSpill({ body, constant }, depth) {
    const rest = `${SPILL_SLOT(depth)}, implicit $exec, implicit $sgpr32`;
    return [
      `$sgpr20_sgpr21 = S_MOV_B64_IMM_PSEUDO ${BigInt(constant) << 32n}`,
      `SI_SPILL_S64_SAVE $sgpr20_sgpr21, ${rest}`,
      ...this.all(body, depth + 1),
      `$sgpr22_sgpr23 = SI_SPILL_S64_RESTORE ${rest}`,
      addToValue("$sgpr23"),
    ];
  }

  /** With `keepsScc`, the result is right only if SCC lives through the code that makes the address. */
  local({ body, viaPointer, keepsScc }, depth) {
    const offset = this.functions[this.index].localSize - 4;
    const pointer = keepsScc
      ? [`$sgpr18 = S_MOV_B32 ${LOCAL(depth)}`, "$vgpr2 = COPY $sgpr18, implicit $exec"]
      : [valu("$vgpr2", "V_MOV_B32", 0), valu("$vgpr2", "V_ADD_U32", LOCAL(depth), "$vgpr2")];
    return [
      scratchAccess(this.target, "STORE", "$vgpr0", LOCAL(depth), offset),
      ...this.all(body, depth + 1),
      ...(keepsScc ? ["S_CMP_EQ_U32 0, 0, implicit-def $scc"] : []),
      ...(viaPointer ? pointer : []),
      scratchAccess(this.target, "LOAD", "$vgpr1", viaPointer ? "$vgpr2" : LOCAL(depth), offset),
      ...(keepsScc ? ["$sgpr19 = S_CSELECT_B32 0, 7, implicit $scc", addToValue("$sgpr19")] : []),
      addToValue("$vgpr1"),
    ];
  }
}

export function programAsMir(functions, target, waveSize) {
  const slots = (first, object) => Array.from({ length: MAX_DEPTH }, (_, depth) => ({ id: first + depth, ...object }));
  const opening = [
    `$sgpr36_sgpr37_sgpr38_sgpr39 = S_LOAD_DWORDX4_IMM ${kernargPointer(target)}, 0, 0`,
    valu("$vgpr41", "V_LSHLREV_B32", 2, "$vgpr0"),
  ];
  const described = functions.map(({ body, localSize, localAlignment }, index) => ({
    name: `f${index}`,
    isKernel: index === 0,
    stack: [
      ...slots(0, { type: "spill-slot", size: 16, alignment: 4 }),
      ...slots(MAX_DEPTH, { size: localSize, alignment: localAlignment }),
    ],
    body: [
      ...(index === 0 ? opening : []),
      "$vgpr40 = COPY $vgpr0, implicit $exec",
      ...new Writer(functions, index, target, waveSize).all(body, 0),
      addToValue("$vgpr40"),
      ...(index === 0 ? [STORE_VALUE, "S_ENDPGM 0"] : ["SI_RETURN implicit $vgpr0"]),
    ],
  }));
  return mirFile(target, described, `+wavefrontsize${waveSize}`);
}
