// Statements that reach a local through a frame index.
import { DEAD_SCC, EXEC } from "./body.js";
import { underPressure } from "./pressure.js";

const WIDTHS = [
  ["STORE_DWORD", "LOAD_DWORD"],
  ["STORE_DWORD", "LOAD_DWORD"],
  ["STORE_SHORT", "LOAD_USHORT"],
  ["STORE_BYTE", "LOAD_SBYTE"],
];

export function access(body, inner) {
  const { random, target } = body;
  const { object, offset } = body.local();
  const [store, load] = random.pick(WIDTHS);
  const [value, data, index] = [body.value(), body.vgpr(0), body.vgpr(1)];
  body.set(data, value);
  const extra = random.chance(0.1) ? `, implicit ${data}` : "";
  underPressure(body, [body.accessText(store, data, object, offset) + extra]);
  inner();
  if (target.scratch === "architected" && random.chance(0.3)) {
    body.set(index, offset);
    underPressure(body, [`${data} = SCRATCH_${load}_SVS ${index}, ${object}, 0, 0, ${EXEC}, implicit $flat_scr`]);
  } else {
    underPressure(body, [body.accessText(load, data, object, offset)]);
  }
  body.check(data, value);
}

/** Each gives the instruction that leaves `object + amount` in a register, and that register. */
function vectorForms(body, object, amount) {
  const { random, target } = body;
  const [to, other] = [body.vgpr(0), body.vgpr(random.pick([0, 1]))];
  const held = (register) => {
    body.set(register, amount);
    return register;
  };
  const anyOrder = (source) => random.pick([`${object}, ${source}`, `${source}, ${object}`]);
  const constant = () => (amount <= 64 && (amount > 0 || random.chance(0.2)) ? amount : held(other));
  const source = () => random.pick([constant, () => held(other), () => held(body.sgpr(0))])();
  const dead = random.chance(0.7) ? "dead " : "";
  const carry = `${dead}${body.sgpr(2, body.setting.waveSize / 32)}`;
  const long = (opcode, rest = "", results = to) => [
    1,
    () => `${results} = ${opcode} ${anyOrder(source())}${rest}, ${EXEC}`,
  ];
  const short = () => random.pick([() => `${object}, ${held(other)}`, () => `${amount || constant()}, ${object}`])();
  const moves = ["V_MOV_B32_e32", "V_MOV_B32_e32", "V_MOV_B32_e64"];
  const text = random.weighted([
    [amount === 0 ? 6 : 0, () => `${to} = ${random.pick(moves)} ${object}, ${EXEC}`],
    [amount === 0 ? 1 : 0, () => `${to} = V_OR_B32_e32 ${object}, ${held(other)}, ${EXEC}`],
    [3, () => `${to} = V_ADD_U32_e32 ${short()}, ${EXEC}`],
    [target.hasWave32 ? 0 : 2, () => `${to} = V_ADD_CO_U32_e32 ${short()}, implicit-def ${dead}$vcc, ${EXEC}`],
    long("V_ADD_U32_e64", `, ${Number(random.chance(0.2))}`),
    long("V_ADD_CO_U32_e64", ", 0", `${to}, ${carry}`),
    long("V_ADD3_U32_e64", ", 0"),
  ])();
  return [text, to];
}

function scalarForms(body, object, amount) {
  const { random } = body;
  const [to, other] = [body.sgpr(0), body.sgpr(random.pick([0, 1]))];
  const sources = () => {
    const isHeld = random.chance(0.5);
    if (isHeld) body.set(other, amount);
    const source = isHeld ? other : amount;
    return random.pick([`${object}, ${source}`, `${source}, ${object}`]);
  };
  const scc = random.chance(0.8) ? DEAD_SCC : "implicit-def $scc";
  const text = random.weighted([
    [amount === 0 ? 5 : 0, () => `${to} = S_MOV_B32 ${object}`],
    [amount === 0 ? 1 : 0, () => `${to} = S_OR_B32 ${sources()}, ${scc}`],
    [amount === 0 ? 1 : 0, () => `${to} = S_MUL_I32 ${object}, 1`],
    [4, () => `${to} = ${random.pick(["S_ADD_I32", "S_ADD_I32", "S_ADD_U32"])} ${sources()}, ${scc}`],
  ])();
  return [text, to];
}

/** Stores through the index, and loads through a pointer that an instruction makes from it. */
export function pointer(body) {
  const { random } = body;
  const { object, offset } = body.local();
  const [value, data] = [body.value(), body.vgpr(0)];
  body.set(data, value);
  body.add(body.accessText("STORE_DWORD", data, object, offset));
  const [text, result] = (random.chance(0.6) ? vectorForms : scalarForms)(body, object, offset);
  underPressure(body, [text]);
  if (result !== data) body.add(`${data} = COPY killed ${result}, ${EXEC}`);
  body.add(body.accessText("LOAD_DWORD", data, data, 0));
  body.check(data, value);
}

/** Subtracts one index from another in one instruction. */
export function twoIndices(body) {
  const { object } = body.local();
  const isScalar = body.random.chance(0.5);
  const to = isScalar ? body.sgpr(0) : body.vgpr(0);
  const text = isScalar ? `S_SUB_I32 ${object}, ${object}, ${DEAD_SCC}` : `V_SUB_U32_e32 ${object}, ${object}, ${EXEC}`;
  underPressure(body, [`${to} = ${text}`]);
  body.check(to, 0);
}
