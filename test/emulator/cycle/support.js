import { load, profile } from "#api/index.js";
import { linesOf } from "../checks/twins.js";

const BUFFER_WORDS = 4096;

/** For a row of `twins.js`. */
export function launchOf({ groups = 1, groupSize = 32 }) {
  const buffer = (fill) => ({ buffer: { dtype: "u32", count: BUFFER_WORDS, fill } });
  return { groups, groupSize, args: [buffer("iota"), buffer(0)] };
}

export async function programOf(row, isFaulty = true) {
  return { program: await load(linesOf(row, isFaulty).join("\n"), { name: "row.s" }), launch: launchOf(row) };
}

/** Profiles a row, with no checks unless they are asked for. `out` is the kernel's output. */
export async function profileRow(row, { isFaulty = true, ...options } = {}) {
  const { program, launch } = await programOf(row, isFaulty);
  const result = await profile(program, { launch, checks: "none", ...options });
  return { ...result, out: result.buffers.arg1.data, profile: result.profiles[0] };
}

/** The cost of the last instruction whose text starts so. */
export const costOf = ({ instructions }, text) => instructions.findLast(({ at }) => at.instruction.startsWith(text));
