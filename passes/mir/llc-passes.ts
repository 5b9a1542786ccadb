import { type Flag, flagValue } from "../../isa/lit/flags.js";
import { testCommandsIn } from "../../isa/lit/run-lines.js";
import { mapFunctions } from "../ir/edit.js";
import type { MachineModule } from "../ir/module.js";
import { isTakenAtItsWord } from "../lower-frame/declared.js";

/** llc gives these to each function that has none of its own. */
function attributesFrom(flags: readonly Flag[]): Record<string, string> {
  const given = flags.filter(({ name }) => name === "frame-pointer" || name === "stackrealign");
  return Object.fromEntries(given.map(({ name, value = "" }) => [name, value]));
}

/** Notes where a test's RUN lines start and stop llc. If that is at the frame, no frame is lowered yet, whatever its header. */
export function withLlcPasses(module: MachineModule, text: string): MachineModule {
  const llcPasses = testCommandsIn(text).flatMap(({ flags }) => {
    const named = flags.filter(({ name }) => name === "run-pass" || name === "passes").map(({ value }) => value);
    const ends = ["start-before", "stop-after"].map((name) => flagValue(flags, name));
    return [...named, ...ends].flatMap((list) => list?.split(",") ?? []);
  });
  const llcFlags = (module.source?.kind === "mir" && module.source.flags) || [];
  return mapFunctions(module, (read) => {
    const attributes = { ...attributesFrom(llcFlags), ...read.attributes };
    const fn = { ...read, attributes, mir: read.mir && { ...read.mir, llcPasses, llcFlags } };
    return isTakenAtItsWord(fn) && fn.frame.isLowered ? { ...fn, frame: { ...fn.frame, isLowered: false } } : fn;
  });
}
