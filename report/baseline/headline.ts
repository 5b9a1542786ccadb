import { counted } from "../../api/wording.js";
import { plainName } from "../../isa/code-object/demangle.js";
import { percent } from "../profile/figures.js";
import type { Change, LaunchFigures } from "./baseline.js";

export function speedText(before: number, after: number): string {
  if (before === after) return `${counted(after, "cycle")}, as before`;
  const course = `from ${before} to ${counted(after, "cycle")}`;
  if (before === 0 || after === 0) return course;
  const factor = (Math.max(before, after) / Math.min(before, after)).toFixed(2);
  const verdict = Number(factor) === 1 ? "about as fast" : `${factor} times as ${after < before ? "fast" : "slow"}`;
  return `${course} (${after < before ? "" : "+"}${percent(after / before - 1)}), ${verdict}`;
}

function limitText({ before, after }: Required<Change<LaunchFigures>>): string {
  if (!before.limit || !after.limit) return "";
  const [was, is] = [before.limit.by, after.limit.by];
  return was === is ? `; the limit is still ${is}` : `; the limit was ${was}, and is ${is}`;
}

export function headlineOf({ before, after }: Change<LaunchFigures>): string {
  const [oldName, name] = [before, after].map((launch) => launch && plainName(launch.kernel));
  if (!before) return `${name}: a new launch, which the baseline lacks`;
  if (!after) return `${oldName}: a launch that only the baseline has`;
  const subject = name === oldName ? name : `${name} (was ${oldName})`;
  return `${subject}: ${speedText(before.cycles, after.cycles)}${limitText({ before, after })}`;
}
