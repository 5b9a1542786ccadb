import type { Site } from "../program/site.js";

/** Whether translated code can do all that a site does. */
export function isTranslatable({ watchers, readsClock, operation, steps }: Site): boolean {
  const { matrix, control } = operation;
  if (watchers.length > 0 || readsClock || matrix || (control && control.kind !== "branch")) return false;
  // Only a load or store can be repeated if a later access of its instruction fails.
  return steps.accesses.every(({ kind, file, bytes }) =>
    file === "scalar"
      ? kind === "load"
      : bytes <= 16 && (kind !== "atomic" || (steps.accesses.length === 1 && bytes <= 8)),
  );
}
