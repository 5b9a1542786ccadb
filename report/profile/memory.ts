// The tables of bank conflicts, scattered accesses and spills.
import type { Spill } from "../../emulator/profile/profile.js";
import { ratio, sumOf } from "../../emulator/profile/sums.js";
import { mean, percent } from "./figures.js";
import type { Ranking, Row } from "./ranking.js";
import { code, numbers, type ProfileReader, words } from "./reader.js";

const PLACE_COLUMNS = [...words("at"), ...code("instruction")];

function rowAt(address: number, share: number, figures: readonly (number | string)[], reader: ProfileReader): Row {
  const cells = [percent(share), ...figures.map(String), reader.placeOf(address), reader.textOf(address)];
  return { cells, share, subject: { address } };
}

export function bankConflicts(reader: ProfileReader): Ranking {
  const all = reader.profile.bankConflicts;
  const total = sumOf(all, ({ cycles }) => cycles);
  const rows = all.slice(0, reader.top).map(({ address, cycles }) => {
    const each = mean(cycles, reader.costAt(address)?.runs ?? 0);
    return rowAt(address, ratio(cycles, total), [cycles, each], reader);
  });
  return {
    topic: "memory",
    title: `bank conflicts, which held LDS for ${total} cycles`,
    columns: [...numbers("of these", "cycles", "per run"), ...PLACE_COLUMNS],
    rows,
  };
}

export function scatteredAccesses(reader: ProfileReader): Ranking {
  const all = reader.profile.scatteredAccesses;
  const total = sumOf(all, ({ extraLines }) => extraLines);
  const rows = all.slice(0, reader.top).map(({ address, extraLines }) => {
    const { runs = 0, memory } = reader.costAt(address) ?? {};
    const each = `${mean(memory?.lines ?? 0, runs)} for ${mean(memory?.fewestLines ?? 0, runs)}`;
    return rowAt(address, ratio(extraLines, total), [extraLines, each], reader);
  });
  return {
    topic: "memory",
    title: `scattered accesses, which asked for ${total} more cache lines than their bytes fill`,
    columns: [...numbers("of these", "lines", "per run"), ...PLACE_COLUMNS],
    rows,
  };
}

const SPILL_KINDS: Readonly<Record<Spill["kind"], string>> = {
  slot: "stack slot",
  array: "private array",
  lane: "SGPR in a lane",
};

export function spills(reader: ProfileReader): Ranking {
  const { spills: all, waveCycles } = reader.profile;
  const total = sumOf(all, ({ cycles }) => cycles);
  const rows = all.slice(0, reader.top).map(({ address, kind, cycles }) => {
    const figures = [cycles, reader.costAt(address)?.runs ?? 0, SPILL_KINDS[kind]];
    return rowAt(address, ratio(cycles, waveCycles), figures, reader);
  });
  return {
    topic: "memory",
    title: `spills and other scratch, which took ${percent(ratio(total, waveCycles))} of the waves' time`,
    columns: [...numbers("share", "cycles", "runs"), ...words("kind"), ...PLACE_COLUMNS],
    rows,
  };
}
