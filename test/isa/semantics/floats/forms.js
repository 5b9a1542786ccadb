// Runs one float operation in each form that a target has: plain, packed, dual and scalar.
import { loadInstructionSet } from "#isa/encoding/index.js";
import { targetNamed } from "#isa/targets.js";
import { run } from "../vector/run.js";

const DESTINATION = 8;
const low = (value) => Number(BigInt.asUintN(32, value));
const register = (file, first, bits) => (bits > 32 ? `${file}[${first}:${first + 1}]` : `${file}${first}`);

/** The result's type comes first in a mnemonic, and that of the sources last. */
function widthsOf(mnemonic, count) {
  const types = mnemonic.match(/(?<=_b?[bfiu]p?)\d+/g).map(Number);
  const isPair = mnemonic.includes("cvt_pk");
  const sourceBits = (index) => (mnemonic.includes("ldexp") && index === 1 ? 32 : types.at(-1));
  return {
    result: isPair ? 2 * types[0] : types[0],
    sources: Array.from({ length: count }, (_, at) => sourceBits(at)),
  };
}

const FORMS = [
  { prefix: "v_" },
  { prefix: "v_pk_", copies: 2 },
  { prefix: "v_dual_", suffix: ":: v_dual_mov_b32 v11, v1" },
  { prefix: "v_s_", file: "s" },
  { prefix: "s_", file: "s" },
];

/** Only the plain form takes every modifier. */
export async function formsOf(target, operation) {
  const [name, ...modifiers] = operation.split(" ");
  const set = await loadInstructionSet(targetNamed(target));
  return FORMS.slice(0, modifiers.length > 0 ? 1 : undefined)
    .map((form) => ({ target, mnemonic: form.prefix + name, modifiers, copies: 1, file: "v", ...form }))
    .filter(({ mnemonic }) => set.hasMnemonic(mnemonic));
}

/** `lanes` has the sources of each lane, and is repeated to fill the wave. Gives each lane's result, from each half if packed. */
export async function compute(engine, form, lanes, before) {
  const { target, mnemonic, modifiers, copies, file, suffix = "" } = form;
  const widths = widthsOf(mnemonic, lanes[0].length);
  const registers = { vcc_lo: 0, vcc_hi: 0, ...before };
  for (const [index, bits] of widths.sources.entries()) {
    const values = lanes.map(({ [index]: value }) => (copies === 2 ? value | (value << BigInt(bits)) : value));
    for (const dword of [0, 1]) {
      const word = (lane) => low(values[lane % values.length] >> BigInt(32 * dword));
      registers[`${file}${2 * index + dword}`] = file === "s" ? word(0) : word;
    }
  }
  const carry = mnemonic.includes("div_scale") ? [targetNamed(target).defaultWaveSize === 64 ? "vcc" : "vcc_lo"] : [];
  const sources = widths.sources.map((bits, index) => register(file, 2 * index, copies * bits));
  const operands = [register(file, DESTINATION, copies * widths.result), ...carry, ...sources];
  const read = await run(
    engine,
    target,
    `${mnemonic} ${operands.join(", ")} ${modifiers.join(" ")} ${suffix}`,
    registers,
  );

  const dwords = [0, 1].map((dword) => [read(`${file}${DESTINATION + dword}`)].flat());
  const resultsIn = (lane) => {
    const whole = BigInt(dwords[0][lane]) | (BigInt(dwords[1][lane]) << 32n);
    const part = (_, copy) => BigInt.asUintN(widths.result, whole >> BigInt(copy * widths.result));
    return Array.from({ length: copies }, part);
  };
  return { results: lanes.map((_, lane) => resultsIn(lane)), carries: read("vcc_lo") };
}
