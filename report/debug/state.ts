// Stops, waves, frames and counters as text.
import type { RunResult } from "../../api/run.js";
import { counted } from "../../api/wording.js";
import type { Breakpoint } from "../../emulator/debug/breakpoints.js";
import type { CounterState } from "../../emulator/debug/counters.js";
import { addressOfWave } from "../../emulator/debug/places.js";
import { idOf, type WaveId } from "../../emulator/debug/playback.js";
import type { Reason } from "../../emulator/debug/session.js";
import type { Machine } from "../../emulator/engines/machine.js";
import type { Wave, WaveStatus } from "../../emulator/state/wave.js";
import { plainName } from "../../isa/code-object/demangle.js";
import type { Location } from "../../isa/finding.js";
import { expectationCounts, mismatchLines, placeOf, sourceLine } from "../phrases.js";
import { aligned } from "./values.js";

const STATUS_WORDS: Readonly<Record<WaveStatus, string>> = {
  ready: "ready",
  "at-barrier": "at a barrier",
  spinning: "spinning",
  ended: "ended",
};

export const waveName = ({ group, index }: WaveId): string => `${group}.${index}`;

export function reasonLines(reason: Reason): string[] {
  switch (reason.kind) {
    case "breakpoint":
      return [`Stopped at breakpoint ${reason.breakpoint.number}.`];
    case "wave-ended":
      return [`Wave ${waveName(reason.wave)} has ended.`];
    case "start":
      return ["At the start of the run."];
    case "interrupted":
      return ["Interrupted."];
    case "deadlock":
      return ["Every unfinished wave is blocked."];
    case "failed":
      return [`The run cannot go on: ${reason.error.message}`];
    default:
      return [];
  }
}

export function positionLines({ locator }: Machine, wave: Wave): string[] {
  const name = `wave ${waveName(idOf(wave))}`;
  if (wave.status === "ended") return [`${name} has ended`];
  const at = locator.locate(addressOfWave(wave));
  const status = wave.status === "ready" ? "" : ` (${STATUS_WORDS[wave.status]})`;
  return [`${name}${status}, ${placeOf(at)}`, `=> ${at.instruction}`];
}

export function endLines(result: RunResult): string[] {
  const { findings, expectations, stats } = result;
  const verdict = [
    findings.length === 0 ? "no findings" : counted(findings.length, "finding"),
    ...expectationCounts(result),
  ];
  const summary = `The run has finished after ${counted(stats.instructions, "instruction")}: ${verdict.join(", ")}.`;
  return [...expectations.flatMap(mismatchLines), summary];
}

export function waveLines({ locator }: Machine, waves: readonly Wave[], chosen: Wave | undefined): string[] {
  const rows = waves.map((wave) => [
    wave === chosen ? "*" : " ",
    waveName(idOf(wave)),
    `(${wave.group.id.join(", ")})`,
    STATUS_WORDS[wave.status],
    String(wave.instructions),
    wave.status === "ended" ? "" : placeOf(locator.locate(addressOfWave(wave))),
  ]);
  return aligned([[" ", "wave", "group", "state", "instructions", "place"], ...rows]);
}

export function frameLines(frames: readonly Location[]): string[] {
  return frames.flatMap((at, number) => [
    `#${number}  ${placeOf(at)}: ${at.instruction}`,
    ...(at.inlinedAt ?? []).map(
      (frame) => `      inlined${frame.function ? ` into ${plainName(frame.function)}` : ""} at ${sourceLine(frame)}`,
    ),
  ]);
}

export function counterLines(counters: readonly CounterState[]): string[] {
  return counters.flatMap(({ name, operations }) => [
    `${name}: ${operations.length || "nothing"} in flight`,
    ...aligned(operations.map(({ at, coveredBy }) => [`  until ${name}(${coveredBy})`, at.instruction, placeOf(at)])),
  ]);
}

export function breakpointLines(breakpoints: readonly Breakpoint[]): string[] {
  if (breakpoints.length === 0) return ["No breakpoints."];
  const rows = breakpoints.map(({ number, isEnabled, isTemporary, hits, description }) => {
    const state = isTemporary ? "once" : "on";
    return [String(number), isEnabled ? state : "off", String(hits), description];
  });
  return aligned([["number", "state", "hits", "where"], ...rows]);
}
