import type { TimingParameter } from "../api/timing.js";
import { counted } from "../api/wording.js";
import {
  type Cost,
  type InstructionCost,
  ownLineOf,
  type Profile,
  STALL_MEANINGS,
  type StallCause,
} from "../emulator/engines/cycle/recording.js";
import { plainName } from "../isa/code-object/demangle.js";
import type { OccupancyLimit } from "../isa/occupancy.js";
import { printable, sourceLine } from "./phrases.js";

type Row = readonly string[];

const LIMITS: Readonly<Record<OccupancyLimit, string>> = {
  hardware: "the hardware's wave slots",
  vgprs: "VGPRs",
  sgprs: "SGPRs",
  lds: "LDS",
  "group-size": "the size of a work-group",
};

const percent = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(1)}%`;
const hex = (address: number): string => `0x${address.toString(16)}`;

/** The first `numeric` columns are aligned to the right. */
function table(rows: readonly Row[], numeric: number): string[] {
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  const pad = (cell: string, column: number): string =>
    column < numeric ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return rows.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd());
}

function section(title: string, heading: Row, rows: readonly Row[], numeric: number): string[] {
  return rows.length > 0 ? ["", title, ...table([heading, ...rows], numeric)] : [];
}

function causeRows({ instructions, stalls, waveCycles }: Profile): Row[] {
  const issue = instructions.reduce((total, { issueCycles }) => total + issueCycles, 0);
  const row = (cycles: number, ...words: string[]): Row => [percent(cycles, waveCycles), String(cycles), ...words];
  return [
    row(issue, "issue", "issuing an instruction"),
    ...Object.entries(stalls).map(([cause, cycles]) => row(cycles, cause, STALL_MEANINGS[cause as StallCause])),
  ];
}

/** What most of a cost is made of. */
function mainPart({ issueCycles, chargedCycles, stalls, stallCycles, cost }: Cost): string {
  const ownStalls = cost - issueCycles - chargedCycles;
  if (chargedCycles >= Math.max(issueCycles, ownStalls) && chargedCycles > 0) return "waited for";
  if (issueCycles >= ownStalls || stallCycles === 0) return "issue";
  return Object.entries(stalls).reduce((most, entry) => (entry[1] > most[1] ? entry : most))[0];
}

function memoryNote({ memory, runs }: InstructionCost): string {
  if (!memory || runs === 0) return "";
  const { latencyCycles, lines, firstLevelHits, secondLevelHits, bankConflictCycles } = memory;
  const each = (total: number): number => Math.round((10 * total) / runs) / 10;
  const parts = [
    `latency ${Math.round(latencyCycles / runs)}`,
    lines > 0 && counted(each(lines), "line"),
    lines > 0 && `${Math.round((100 * (firstLevelHits + secondLevelHits)) / lines)}% cached`,
    bankConflictCycles > 0 && `${counted(each(bankConflictCycles), "cycle")} of bank conflicts`,
  ];
  return `  ; ${parts.filter(Boolean).join(", ")}`;
}

/** Directories are left to the table of lines. */
function placeOf({ at }: InstructionCost): string {
  const { file, line } = ownLineOf(at);
  return [hex(at.address), sourceLine({ file: file?.split(/[/\\]/).at(-1), line })].filter(Boolean).join(" ");
}

function waitRows({ instructions, waveCycles }: Profile): Row[] {
  const byAddress = new Map(instructions.map((one) => [one.at.address, one]));
  const pairs = instructions.flatMap((wait) => (wait.waitedFor ?? []).map((charge) => ({ wait, ...charge })));
  return pairs
    .sort((a, b) => b.cycles - a.cycles)
    .map(({ wait, address, cycles }) => [
      percent(cycles, waveCycles),
      String(cycles),
      placeOf(wait),
      wait.at.instruction,
      `${hex(address)} ${byAddress.get(address)?.at.instruction ?? ""}`,
    ]);
}

function headLines({ kernel, cycles, waves, computeUnits, simdsPerUnit, occupancy }: Profile): string[] {
  const { wavesPerSimd, limitedBy, limits, achieved } = occupancy;
  const device = `${counted(computeUnits, "unit")} of ${counted(simdsPerUnit, "SIMD")}`;
  return [
    `${plainName(kernel)}: an estimated ${counted(cycles, "cycle")} for ${counted(waves, "wave")} on ${device}`,
    `occupancy: ${wavesPerSimd} of ${limits.hardware} waves per SIMD, limited by ${LIMITS[limitedBy]}; ${achieved} achieved`,
  ];
}

/** `top` is how many rows each table may have. Shares are of the cycles of all waves together. */
export function profileText(profile: Profile, top: number): string {
  const figures = (one: Cost): Row => [
    percent(one.cost, profile.waveCycles),
    `${one.cost}`,
    `${one.runs}`,
    mainPart(one),
  ];
  const costliest = profile.instructions.toSorted((a, b) => b.cost - a.cost).slice(0, top);
  const lines = [
    ...headLines(profile),
    ...section("cycles of all waves, by cause", ["share", "cycles", "cause", ""], causeRows(profile), 2),
    ...section(
      "costliest instructions, with each wait's stall charged to the operation that it waited for",
      ["share", "cycles", "runs", "mostly", "at", "instruction"],
      costliest.map((one) => [...figures(one), placeOf(one), one.at.instruction + memoryNote(one)]),
      3,
    ),
    ...section("costliest waits", ["share", "cycles", "at", "wait", "for"], waitRows(profile).slice(0, top), 2),
    ...section(
      "costliest lines",
      ["share", "cycles", "runs", "mostly", "line"],
      profile.lines.slice(0, top).map((one) => [...figures(one), `${one.file}:${one.line}`]),
      3,
    ),
  ];
  return printable(`${lines.join("\n")}\n`);
}

export function parametersText(parameters: readonly TimingParameter[]): string {
  const rows = parameters.map(({ name, value, source, meaning }) => [String(value), name, source, meaning]);
  return `${table([["value", "parameter", "source", "meaning"], ...rows], 1).join("\n")}\n`;
}
