import { findEntry } from "../entry.js";
import type { Launch } from "../launch/schema.js";
import { EXPORT_TARGETS } from "../launch/shader.js";
import { guess } from "../prepare.js";
import type { Program } from "../program.js";
import type { CompareOptions } from "./options.js";

/** No shader is likely to export it, so a target that still holds it was not used. */
const NOT_EXPORTED = 0x7fdead01;

const sizeOfGroup = ({ groupSize = 1 }: Launch): number => [groupSize].flat().reduce((all, extent) => all * extent);

/** One guess that suits every build: the smallest group, the most LDS, and arguments from a build that lists them. */
export async function sharedGuess(programs: readonly Program[], options: CompareOptions): Promise<Launch> {
  const guesses = await Promise.all(programs.map((program) => guess(program, options)));
  const kernels = await Promise.all(programs.map(async (program) => (await findEntry(program, options.kernel)).kernel));
  const [smallest] = guesses.toSorted((a, b) => sizeOfGroup(a) - sizeOfGroup(b));
  const { args } = guesses.find((_, index) => kernels[index].metadata?.args) ?? smallest;
  const dynamicLds = Math.max(...guesses.map((one) => one.dynamicLds ?? 0));
  const launch = { ...smallest, kernel: undefined, args, dynamicLds: dynamicLds || undefined };
  if (!kernels[0].shader) return launch;
  const targets = [...EXPORT_TARGETS.keys()].map((name) => [name, { dtype: "u32", fill: NOT_EXPORTED }]);
  return { ...launch, exports: Object.fromEntries(targets) };
}
