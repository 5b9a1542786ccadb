// Finds the source that a code object's line information names. That may name any file, and reports get passed on, so
// only files of source code are read, and only the stretch that has code is shown.
import { accessSync, constants, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ownLineOf } from "../emulator/profile/own-line.js";
import type { LineCost, Profile } from "../emulator/profile/profile.js";
import { groupedBy } from "../emulator/profile/sums.js";
import type { SourceFrame } from "../isa/finding.js";
import type { Recorded, SourceExcerpt } from "../report/recorded.js";
import { readFile, realPath } from "./files.js";

const SOURCE_FILE =
  /\.(py|cl|hip|cuh?|[ch](c|h|pp|xx|\+\+)?|in[cl]|s|asm|amdgcn|ll|mlir|tt\w*ir|f\d*|rs|jl|zig|[gh]lsl|comp|frag)$/i;
const MAX_SOURCE_BYTES = 2 ** 24;
const LINES_OF_CONTEXT = 3;

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return statSync(path).isFile() && statSync(path).size <= MAX_SOURCE_BYTES;
  } catch {
    return false;
  }
}

/** A code object that was built elsewhere may have its source beside it. */
function pathOf(file: string, input: string): string | undefined {
  if (file === input) return isReadable(file) ? file : undefined;
  const candidates = [resolve(dirname(input), file), resolve(file), join(dirname(input), basename(file))];
  return candidates.find((path) => isReadable(path) && SOURCE_FILE.test(realPath(path) ?? ""));
}

function excerptOf(path: string, used: readonly number[]): SourceExcerpt | undefined {
  const lines = new TextDecoder().decode(readFile(path)).split(/\r\n?|\n/);
  const [first, last] = [used.reduce((a, b) => Math.min(a, b)), used.reduce((a, b) => Math.max(a, b))];
  // Then it is not the file that was compiled.
  if (last > lines.length) return undefined;
  const firstLine = Math.max(1, first - LINES_OF_CONTEXT);
  return { firstLine, lines: lines.slice(firstLine - 1, last + LINES_OF_CONTEXT) };
}

function excerptsOf(frames: readonly SourceFrame[], input: string): Map<string, SourceExcerpt> {
  const known = frames.flatMap(({ file, line }) => (file && line ? { file, line } : []));
  const excerpts = new Map<string, SourceExcerpt>();
  for (const [file, places] of groupedBy(known, (place) => place.file)) {
    const path = pathOf(file, input);
    const used = places.map(({ line }) => line);
    const excerpt = path === undefined ? undefined : excerptOf(path, used);
    if (excerpt) excerpts.set(file, excerpt);
  }
  return excerpts;
}

/** Gives the lines of profiles their text. `input` is the file that the command was given. */
export function withSourceText(profiles: readonly Profile[], input: string): Profile[] {
  const costs = profiles.flatMap(({ lines }) => lines);
  const sources = excerptsOf(costs, input);
  const withText = (cost: LineCost): LineCost => {
    const excerpt = sources.get(cost.file);
    return { ...cost, text: excerpt?.lines[cost.line - excerpt.firstLine].trim() };
  };
  return profiles.map((profile) => ({ ...profile, lines: profile.lines.map(withText) }));
}

export function withSources(recorded: Recorded, input: string): Recorded {
  const frames = recorded.listing.flatMap(({ instructions }) => instructions.map(ownLineOf));
  return { ...recorded, profiles: withSourceText(recorded.profiles, input), sources: excerptsOf(frames, input) };
}
