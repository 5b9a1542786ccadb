import { SCALAR_REGISTER_COUNT } from "../isa/registers.js";
import type { Interpreter } from "./interpreter/interpreter.js";
import type { Machine } from "./machine.js";
import type { Site } from "./program/site.js";
import type { Wave } from "./state/wave.js";

export const LONGEST_SPIN_LOOP = 128;

/** `waiting`: the loop reads memory, so another wave can end it. `endless`: nothing can. */
export type Verdict = "progressing" | "waiting" | "endless";

/**
 * Runs a wave round its loop and tells whether it came back unchanged, with memory unchanged too. Such a wave can
 * sleep until another stores something.
 */
export function probeForSpin(machine: Machine, interpreter: Interpreter, wave: Wave): Verdict {
  const loop = runOneTrip(machine, interpreter, wave);
  if (!loop) return "progressing";
  const rows = rowsWrittenBy(loop);
  const before = registersOf(wave, rows);
  const { changes } = interpreter.transfer;
  const again = runOneTrip(machine, interpreter, wave);
  const isSameTrip = again?.length === loop.length && again.every((site, index) => site === loop[index]);
  const isUnchanged =
    isSameTrip &&
    changes === interpreter.transfer.changes &&
    registersOf(wave, rows).every((word, index) => word === before[index]);
  if (!isUnchanged) return "progressing";
  const poll = pollIn(loop);
  wave.blockedAt = (poll ?? loop[0]).address;
  return poll ? "waiting" : "endless";
}

/** The sites up to the wave's return to where it is, if that comes soon. */
function runOneTrip({ program }: Machine, interpreter: Interpreter, wave: Wave): Site[] | undefined {
  const start = wave.pc;
  const sites: Site[] = [];
  while (wave.status === "ready" && sites.length < LONGEST_SPIN_LOOP) {
    const site = program.siteFor(wave);
    interpreter.step(wave, site);
    sites.push(site);
    if (site.operation.control?.kind === "barrier") return undefined;
    if (wave.pc === start) return sites;
  }
  return undefined;
}

export const pollIn = (loop: readonly Site[]): Site | undefined =>
  loop.find(({ steps }) => steps.accesses.some(({ kind }) => kind !== "store"));

export function rowsWrittenBy(loop: readonly Site[]): number[] {
  const writes = loop.flatMap((site) => site.writes.filter(({ file }) => file === "vector"));
  return [...new Set(writes.map(({ register }) => register))];
}

export function registersOf(wave: Wave, rows: readonly number[]): number[] {
  const wordsFrom = (start: number, count: number): number[] => [...wave.words.subarray(start, start + count)];
  const vectors = rows.flatMap((register) => wordsFrom(wave.indexOf("vector", register, 0), wave.size));
  return [...wordsFrom(wave.scalars, SCALAR_REGISTER_COUNT), ...vectors];
}
