import { counted } from "../../api/wording.js";
import type { WaitCost } from "../../emulator/profile/profile.js";
import { sumOf } from "../../emulator/profile/sums.js";
import { hex } from "../../isa/code-object/byte-reader.js";
import { percent } from "./figures.js";
import type { Detail, Ranking } from "./ranking.js";
import { code, numbers, type ProfileReader, words } from "./reader.js";

const MOST_OPERATIONS = 4;

function operationsOf({ operations, cycles: whole }: WaitCost, reader: ProfileReader): Detail[] {
  const stalling = operations.filter(({ cycles }) => cycles > 0);
  const listed = stalling.length > MOST_OPERATIONS && reader.top < Infinity ? MOST_OPERATIONS - 1 : stalling.length;
  const details: Detail[] = stalling.slice(0, listed).map(({ address, cycles }) => ({
    text: `${percent(cycles / whole)} for ${reader.describe(address)}`,
    subject: { address },
  }));
  const rest = stalling.slice(listed);
  if (rest.length === 0) return details;
  return [...details, { text: `${percent(sumOf(rest, ({ cycles }) => cycles) / whole)} for ${rest.length} others` }];
}

export function adviceOn({ tooStrong, tooEarly }: WaitCost, reader: ProfileReader): Detail[] {
  const advice: Detail[] = [];
  if (tooStrong) {
    const { enough, cycles } = tooStrong;
    const text = `too strong: no path needs more than ${enough}, and the rest stalls for ${counted(cycles, "cycle")}`;
    advice.push({ text, isAdvice: true });
  }
  if (tooEarly) {
    const { operation, neededAt, cycles } = tooEarly;
    const need = `nothing needs ${hex(operation)} before ${reader.placeOf(neededAt)}`;
    const text = `too early: ${need}, and the work up to there could hide ${counted(cycles, "cycle")}`;
    advice.push({ text, subject: { address: neededAt }, isAdvice: true });
  }
  return advice;
}

export function waits(reader: ProfileReader): Ranking {
  const rows = reader.profile.waits.slice(0, reader.top).map((wait) => ({
    ...reader.timeRow(wait.cycles, reader.placeOf(wait.address), reader.textOf(wait.address)),
    subject: { address: wait.address },
    details: [...operationsOf(wait, reader), ...adviceOn(wait, reader)],
  }));
  const columns = [...numbers("share", "cycles"), ...words("at"), ...code("wait")];
  return { topic: "waits", title: "costliest waits", columns, rows };
}
