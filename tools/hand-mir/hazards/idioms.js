// What people write into MIR besides plain instructions. Each idiom gives a few lines.
import { mirName, sgpr, vgpr } from "#passes/mir/registers.js";

const EXTRA_INFO = 1;
/** The flags of an operand group of inline assembly that holds one register. */
const [ASSEMBLY_USE, ASSEMBLY_DEFINITION] = [9, 10];

const v = (random) => mirName(vgpr(random.below(8)));
const vPair = (random) => mirName(vgpr(2 * random.below(4), 2));
const s = (random) => mirName(sgpr(random.below(8)));
const sPair = (random) => mirName(sgpr(2 * random.below(4), 2));

function anyRegister(random, { target }) {
  const tuples = [mirName(vgpr(0, 4)), ...(target.matrixCore === "none" ? [] : ["$agpr0_agpr1_agpr2_agpr3"])];
  return random.pick([
    v(random),
    v(random),
    vPair(random),
    s(random),
    sPair(random),
    "$vcc",
    "$m0",
    "$exec",
    ...tuples,
  ]);
}

export function withImplicitOperand(line, random, setting) {
  const operand = `${random.pick(["implicit", "implicit-def", "implicit killed"])} ${anyRegister(random, setting)}`;
  return /(^|= )\w+$/.test(line) ? `${line} ${operand}` : `${line}, ${operand}`;
}

function meta(random, setting) {
  const register = anyRegister(random, setting);
  const forms = [`${register} = IMPLICIT_DEF`, `KILL ${register}`, `${v(random)} = KILL ${v(random)}`];
  return [random.pick([...forms, "WAVE_BARRIER", "SCHED_BARRIER 0", "IGLP_OPT 0"])];
}

function inlineAssembly(random) {
  const defines = (register) => `${ASSEMBLY_DEFINITION}, def ${register}`;
  const uses = (register) => `${ASSEMBLY_USE}, ${register}`;
  const [text, ...groups] = random.pick([
    [""],
    ["s_nop 0"],
    ["; def $0", defines(v(random))],
    ["; def $0", defines(sPair(random))],
    ["; use $0", uses(v(random))],
    ["v_mov_b32 $0, $1", defines(v(random)), uses(v(random))],
  ]);
  return [[`INLINEASM &"${text}"`, EXTRA_INFO, ...groups].join(", ")];
}

function pseudo(random, { target }) {
  const lane = random.below(32);
  const lanes = v(random);
  return [
    random.pick([
      `${v(random)} = COPY ${v(random)}`,
      `${sPair(random)} = COPY ${sPair(random)}`,
      `${vPair(random)} = V_MOV_B64_PSEUDO 0, implicit $exec`,
      `${sPair(random)} = S_MOV_B64_IMM_PSEUDO 1`,
      `${lanes} = SI_SPILL_S32_TO_VGPR ${s(random)}, ${lane}, ${lanes}`,
      `${s(random)} = SI_RESTORE_S32_FROM_VGPR ${lanes}, ${lane}`,
      target.hasSplitCounters ? "S_WAIT_LOADCNT_soft 0" : "S_WAITCNT_soft 0",
    ]),
  ];
}

function wait(random, { target }) {
  const nop = `S_NOP ${random.pick([0, 0, 1, 2, 4, 7, 15])}`;
  const counters = target.hasSplitCounters ? "S_WAIT_LOADCNT 0" : "S_WAITCNT 0";
  const forAlu = [0xfffe, 0xff9e, 0x0fff, 0x0f9f, 0xf1ff, 0xf19f, 0xfffd, 0xffe3, 0x1fff, 0];
  const ofAlu = target.countsWaitStates ? nop : `S_WAITCNT_DEPCTR ${random.pick(forAlu)}`;
  return [random.pick([nop, counters, ofAlu, ofAlu])];
}

function call(random) {
  const clobbers = random.pick(["csr_amdgpu", "csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0"]);
  return [
    random.pick([
      `$sgpr30_sgpr31 = SI_CALL ${sPair(random)}, @callee, ${clobbers}`,
      `$sgpr30_sgpr31 = S_SWAPPC_B64 ${sPair(random)}`,
    ]),
  ];
}

/** The address of a function, with the addends that suit its three instructions. */
function address(random) {
  const first = 2 * random.below(4);
  const [pair, low, high] = [sgpr(first, 2), sgpr(first), sgpr(first + 1)].map(mirName);
  return [
    `BUNDLE implicit-def ${pair}, implicit-def $scc {`,
    `  ${pair} = S_GETPC_B64`,
    `  ${low} = S_ADD_U32 ${low}, target-flags(amdgpu-rel32-lo) @callee + 4, implicit-def $scc`,
    `  ${high} = S_ADDC_U32 ${high}, target-flags(amdgpu-rel32-hi) @callee + 12, implicit-def $scc, implicit $scc`,
    "}",
  ];
}

/** A lane mask is read, rewritten and read again. */
function maskTraffic(random, { waveSize }) {
  const mask = () => (waveSize === 64 ? random.pick([sPair(random), "$vcc"]) : random.pick([s(random), "$vcc_lo"]));
  const select = () => `${v(random)} = V_CNDMASK_B32_e64 0, ${v(random)}, 0, ${v(random)}, ${mask()}, implicit $exec`;
  const others = [
    () => `${mask()} = V_CMP_EQ_U32_e64 0, ${v(random)}, implicit $exec`,
    () => `${mask()} = S_MOV_B${waveSize} 0`,
    () => `${s(random)} = S_ADD_U32 ${s(random)}, 1, implicit-def $scc`,
    select,
  ];
  return [select(), ...Array.from({ length: random.between(1, 4) }, () => random.pick(others)())];
}

export const IDIOMS = [
  [4, meta],
  [3, inlineAssembly],
  [3, pseudo],
  [5, wait],
  [2, call],
  [1, address],
  [4, maskTraffic],
];
