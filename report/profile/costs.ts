// The tables of lines and of instructions.
import { counted } from "../../api/wording.js";
import type { Cost, InstructionCost, LineCost } from "../../emulator/profile/profile.js";
import { ratio } from "../../emulator/profile/sums.js";
import { mean, percent } from "./figures.js";
import type { Detail, Ranking, Row } from "./ranking.js";
import { chainText, code, numbers, type ProfileReader, words } from "./reader.js";

const MOST_CHAINS = 2;
/** A part below this share of its line is not listed. */
const LEAST_INLINED = 0.05;

/** What most of a cost is made of. */
function mainPart({ issueCycles, chargedCycles, stalls, stallCycles, cost }: Cost): string {
  const ownStalls = cost - issueCycles - chargedCycles;
  if (chargedCycles >= Math.max(issueCycles, ownStalls) && chargedCycles > 0) return "waited for";
  if (issueCycles >= ownStalls || stallCycles === 0) return "issue";
  return Object.entries(stalls).reduce((most, entry) => (entry[1] > most[1] ? entry : most))[0];
}

const costRow = (cost: Cost, reader: ProfileReader, ...cells: string[]): Row =>
  reader.timeRow(cost.cost, String(cost.runs), mainPart(cost), ...cells);

const COST_COLUMNS = [...numbers("share", "cycles", "runs"), ...words("mostly")];

function chainsOf({ inlined = [], cost: whole }: LineCost): Detail[] {
  const large = inlined.filter(({ cost }) => cost >= LEAST_INLINED * whole).slice(0, MOST_CHAINS);
  return large.map(({ chain, cost }) => ({
    text: `${percent(ratio(cost, whole))} of it inlined from ${chainText(chain)}`,
  }));
}

export function lines(reader: ProfileReader): Ranking {
  const listed = reader.profile.lines.slice(0, reader.top);
  const hasSource = listed.some(({ text }) => text !== undefined);
  const rows = listed.map((cost) => {
    const { file, line, text = "" } = cost;
    return {
      ...costRow(cost, reader, `${file}:${line}`, ...(hasSource ? [text] : [])),
      subject: { file, line },
      details: chainsOf(cost),
    };
  });
  const columns = [...COST_COLUMNS, ...words("line"), ...(hasSource ? code("source") : [])];
  return { topic: "lines", title: "costliest lines", columns, rows };
}

export function memoryNoteOf({ memory, runs }: InstructionCost): Detail[] {
  if (!memory || runs === 0) return [];
  const { latencyCycles, lines, firstLevelHits, secondLevelHits, bankConflictCycles } = memory;
  const parts = [
    `latency ${Math.round(latencyCycles / runs)}`,
    lines > 0 && counted(mean(lines, runs), "line"),
    lines > 0 && `${Math.round((100 * (firstLevelHits + secondLevelHits)) / lines)}% cached`,
    bankConflictCycles > 0 && `${counted(mean(bankConflictCycles, runs), "cycle")} of bank conflicts`,
  ];
  return [{ text: parts.filter(Boolean).join(", ") }];
}

function waitsOf({ awaitedBy = [] }: InstructionCost, reader: ProfileReader): Detail[] {
  return awaitedBy
    .filter(({ cycles }) => cycles > 0)
    .slice(0, reader.top)
    .map(({ address, cycles }) => ({
      text: `awaited for ${counted(cycles, "cycle")} at ${reader.describe(address)}`,
      subject: { address },
    }));
}

export function instructions(reader: ProfileReader): Ranking {
  const costliest = reader.profile.instructions.toSorted((a, b) => b.cost - a.cost).slice(0, reader.top);
  return {
    topic: "instructions",
    title: "costliest instructions, with each wait's stall charged to the operations that it waited for",
    columns: [...COST_COLUMNS, ...words("at"), ...code("instruction")],
    rows: costliest.map((cost) => ({
      ...costRow(cost, reader, reader.placeOf(cost.at.address), cost.at.instruction),
      subject: { address: cost.at.address },
      details: [...memoryNoteOf(cost), ...waitsOf(cost, reader)],
    })),
  };
}
