// Finds the faults of a launch in its timeline. A wave's rows of `issues` are its steps, in order.
import type { LoggedFinding, LoggedRun } from "../../checks/finding-log.js";
import type { SightedEnd, Sighting, Table, Timeline } from "./recording.js";

/** The rows of a table, for each wave. */
export function rowsByWave(table: Table<"wave">, waves: number): number[][] {
  const rows = Array.from({ length: waves }, (): number[] => []);
  for (let row = 0; row < table.length; row++) rows[table.wave[row]].push(row);
  return rows;
}

export function sightingsOf(
  logged: readonly LoggedFinding[],
  { waves, issues }: Pick<Timeline, "waves" | "issues">,
): Sighting[] {
  if (logged.length === 0) return [];
  const steps = rowsByWave(issues, waves.length);
  const rowOfWave = new Map(Array.from(waves.group, (group, row) => [`${group} ${waves.index[row]}`, row]));

  function issueOf({ group, index, address, step, skips = 0 }: LoggedRun): SightedEnd["issue"] {
    const wave = rowOfWave.get(`${group} ${index}`);
    if (wave === undefined || step >= steps[wave].length) return undefined;
    const runs = steps[wave].slice(0, step + 1).filter((row) => issues.address[row] === address);
    const row = runs.at(-1 - skips);
    return row === undefined ? undefined : { wave, cycle: issues.start[row] };
  }

  function endOf(run: LoggedRun): SightedEnd {
    const { role, group, index, address } = run;
    return { role, group, index, address, issue: issueOf(run) };
  }

  return logged.map(({ finding: { rule, message }, runs }) => ({ rule, message, ends: runs.map(endOf) }));
}
