import type { TimingParameter } from "../../api/timing.js";
import type { Profile } from "../../emulator/profile/profile.js";
import { printable } from "../phrases.js";
import { headLines } from "./overview.js";
import type { Ranking } from "./ranking.js";
import { rankingsOf } from "./rankings.js";
import { numbers, words } from "./reader.js";

const GAP = "  ";

/** Details start past the first two columns, which hold a share and a total. */
function tableLines({ columns, rows }: Pick<Ranking, "columns" | "rows">): string[] {
  const widths = columns.map(({ name }, column) =>
    rows.reduce((width, { cells }) => Math.max(width, cells[column].length), name.length),
  );
  const pad = (cell: string, column: number): string =>
    columns[column].kind === "number" ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  const line = (cells: readonly string[]): string => `${GAP}${cells.map(pad).join(GAP)}`.trimEnd();
  const indent =
    GAP.repeat(2) +
    widths
      .slice(0, 2)
      .map((width) => " ".repeat(width))
      .join(GAP);
  return [
    line(columns.map(({ name }) => name)),
    ...rows.flatMap(({ cells, details = [] }) => [line(cells), ...details.map(({ text }) => indent + GAP + text)]),
  ];
}

export const rankingText = (ranking: Ranking): string =>
  printable(`${[ranking.title, ...tableLines(ranking)].join("\n")}\n`);

/** `top` is how many rows each table may have. */
export function profileText(profile: Profile, top: number): string {
  const head = printable(`${headLines(profile).join("\n")}\n`);
  return [head, ...rankingsOf(profile, top).map(rankingText)].join("\n");
}

export function parametersText(parameters: readonly TimingParameter[]): string {
  const rows = parameters.map(({ name, value, source, meaning }) => ({
    cells: [String(value), name, source, meaning],
  }));
  const columns = [...numbers("value"), ...words("parameter", "source", "meaning")];
  return `${tableLines({ columns, rows }).join("\n")}\n`;
}
