// Finds where llc can take up MIR.
import { type Flag, flagValue } from "../../../isa/lit/flags.js";
import type { TestCommand } from "../../../isa/lit/run-lines.js";
import type { Stage } from "./mir-stage.js";

export const isStart = ({ name }: Flag): boolean => name === "start-before" || name === "start-after";
export const startBefore = (pass: string): Flag => ({ name: "start-before", value: pass });

/** The first of the passes that a test runs by themselves. */
function testedPass({ flags }: TestCommand): string | undefined {
  const list = flags.find(({ name }) => name === "run-pass")?.value ?? flagValue(flags, "passes");
  return list?.split(",")[0];
}

/**
 * The places to try, best first. A test that runs one pass need not hold finished code for the passes before it, so the
 * earlier of that pass and the code's own stage comes first. `pipeline` has llc's passes in order.
 */
export function startsFor(stage: Stage, pipeline: readonly string[], command: TestCommand | undefined): Flag[] {
  const stated = command?.readsTest ? command.flags.filter(isStart).slice(0, 1) : [];
  const needed = stage.passes.find((pass) => pipeline.includes(pass)) ?? stage.passes[0];
  const tested = command && testedPass(command);
  const passes = tested && tested !== needed && pipeline.includes(tested) ? [needed, tested] : [needed];
  return [...stated, ...passes.sort((a, b) => pipeline.indexOf(a) - pipeline.indexOf(b)).map(startBefore)];
}
