import { SCC, VCC, VECTOR_REGISTER_COUNT } from "../../../isa/registers.js";
import { isStackRegister } from "../../../isa/rules/stack.js";
import type { WaveSize } from "../../../isa/targets.js";
import type { LiveRegisters } from "./live-registers.js";
import { type Run, wordsOfMask } from "./run.js";

/** Only instructions read these. Checks and engines look at the others by themselves. */
const isOrdinary = (register: number): boolean =>
  (register <= VCC + 1 && !isStackRegister(register)) || register === SCC;

/** Takes out of a run the writes that are live in none of the sets, and gives the scalar registers among them. */
export function dropDeadWrites(run: Run, sets: readonly LiveRegisters[], waveSize: WaveSize): number[] {
  // Only a run of vector instructions has guards which show that those are not being skipped.
  if (run.rows.size + run.masks.size === 0) return [];
  const reachesInactive = run.changesExec || run.touchesInactiveLanes;
  const isLiveRow = (row: number): boolean =>
    row >= VECTOR_REGISTER_COUNT ||
    sets.some((live) => live.has("active", row) || (reachesInactive && live.has("inactive", row)));
  const isDead = (register: number): boolean =>
    isOrdinary(register) && !sets.some((live) => live.has("scalars", register));

  for (const row of run.rows.keys()) if (!isLiveRow(row)) run.rows.delete(row);
  const dropped = [...run.scalars.keys()].filter(isDead);
  for (const register of dropped) run.scalars.delete(register);
  for (const register of run.masks.keys()) {
    const words = wordsOfMask(register, waveSize);
    if (!words.every(isDead)) continue;
    run.masks.delete(register);
    dropped.push(...words);
  }
  return dropped;
}
