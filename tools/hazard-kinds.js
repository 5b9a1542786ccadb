// Rewrites the tables of kinds in docs/hazards.md. Run `npx tsc` first. Usage: node tools/hazard-kinds.js
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { FAMILIES } from "#isa/targets/table.js";
import { targetNamed } from "#isa/targets.js";
import { HAZARD_KINDS } from "#isa/wait-states/index.js";
import { rowsOn } from "#isa/wait-states/table.js";

export const PAGE = new URL("../docs/hazards.md", import.meta.url);

const GENERATED_TABLE = /(<!-- kinds: (\w+) -->\n)(?:\|.*\n)*/g;

function holds(kind, family, waveSize) {
  const target = targetNamed(family);
  const settings = target.hasXnack ? ["on", "any"] : ["off"];
  return settings.some((xnack) =>
    rowsOn({ target, waveSize, xnack, loadsParameters: true, strict: true }).some((row) => row.kind === kind),
  );
}

/** Three or more neighbours are given as a range. */
function targetsOf(kind) {
  const runs = [[]];
  for (const family of FAMILIES) {
    if (holds(kind, family, 64)) runs.at(-1).push(family);
    else runs.push([]);
  }
  const names = runs.flatMap((run) => (run.length > 2 ? `${run[0]} to ${run.at(-1)}` : run)).join(", ");
  return FAMILIES.some((family) => holds(kind, family, 32)) ? names : `${names} in wave64`;
}

function tableOf(evidence) {
  const kinds = HAZARD_KINDS.filter((kind) => kind.evidence === evidence);
  const rows = kinds.map(({ name, summary }) => `| \`${name}\` | ${targetsOf(name)} | ${summary} |\n`);
  return `| kind | families | fault |\n| --- | --- | --- |\n${rows.join("")}`;
}

export const withTables = (page) => page.replace(GENERATED_TABLE, (_, marker, evidence) => marker + tableOf(evidence));

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, withTables(readFileSync(PAGE, "utf8")));
