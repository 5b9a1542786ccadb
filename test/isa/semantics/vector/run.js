import { AGPR0, EXEC, M0, MODE, SCC, VCC } from "#isa/registers.js";
import { execute } from "../../../support/execute.js";

export { ENGINES } from "../../../support/execute.js";

const NAMED = { vcc_lo: VCC, vcc_hi: VCC + 1, exec_lo: EXEC, exec_hi: EXEC + 1, m0: M0, scc: SCC, mode: MODE };
const LDS_BYTES = 256;

function parseRegister(name) {
  if (name in NAMED) return { file: "scalar", register: NAMED[name] };
  const number = Number(name.slice(1));
  return { file: name[0] === "s" ? "scalar" : "vector", register: name[0] === "a" ? AGPR0 + number : number };
}

/** Runs `code` with registers that go by their names, and gives a function that reads one by name. */
export async function run(engine, target, code, { waveSize, ...before }) {
  const files = { scalar: {}, vector: {} };
  for (const [name, value] of Object.entries(before)) {
    const { file, register } = parseRegister(name);
    files[file][register] = value;
  }
  const state = { scalars: files.scalar, vectors: files.vector, lds: new Uint8Array(LDS_BYTES) };
  const after = await execute({ engine, target, waveSize, code, ...state });
  return (name) => {
    const { file, register } = parseRegister(name);
    return after[file](register);
  };
}
