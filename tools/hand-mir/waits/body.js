// The blocks of a generated function.
import { DECISIONS } from "./registers.js";

const anyLine = (c) => c.random.weighted(c.rows)(c);

function pickLine(c) {
  const candidates = Array.from({ length: c.random.chance(c.storeShare) ? 8 : 1 }, () => anyLine(c));
  return candidates.find((line) => line.includes("_STORE_")) ?? candidates[0];
}

/** LLVM's header names, as implicit operands, all that the members do. */
function bundle(c) {
  const members = Array.from({ length: c.random.between(2, 3) }, () => pickLine(c));
  if (members.some((line) => /CALL|SWAPPC|GWS|ORDERED|\n/.test(line))) return members;
  const operands = members.flatMap((line) =>
    [...line.matchAll(/(implicit-def )?(\$[vsa]gpr\d\w*)( =)?/g)].map(
      ([, implicit, name, result]) => `${implicit || result ? "implicit-def" : "implicit"} ${name}`,
    ),
  );
  const header = c.random.chance(0.7) ? [...new Set(operands)].join(", ") : "";
  return [`BUNDLE ${header} {`, ...members.map((line) => `  ${line}`), "}"];
}

/** Enough of one instruction to fill a counter. */
function flood(c) {
  const line = pickLine(c);
  return Array.from({ length: c.random.pick([8, 17, 66]) }, () => line);
}

function statements(c, most) {
  const shapes = [
    [60, () => [pickLine(c)]],
    [3, bundle],
    [0.5, flood],
  ];
  return Array.from({ length: c.random.between(0, most) }, () => c.random.weighted(shapes)(c)).flat();
}

function conditionalBranch(c, to) {
  if (c.isRunnable || c.random.chance(0.6)) {
    const decide = [`${DECISIONS} = S_LSHR_B32 ${DECISIONS}, 1`, `S_BITCMP1_B32 ${DECISIONS}, 0`];
    return [...decide.map((line) => `${line}, implicit-def $scc`), `S_CBRANCH_SCC1 %bb.${to}, implicit $scc`];
  }
  const [opcode, condition] = c.random.pick([
    ["VCCZ", "$vcc"],
    ["VCCNZ", "$vcc"],
    ["VCCNZ", "undef $vcc"],
    ["EXECZ", "$exec"],
  ]);
  return [`S_CBRANCH_${opcode} %bb.${to}, implicit ${condition}`];
}

/** The lines that end a block, and its successors. */
function ending(c, block, count) {
  const { random } = c;
  const next = block + 1;
  const ahead = () => random.between(next, count - 1);
  const either = (to) => [
    [...conditionalBranch(c, to), ...(random.chance(0.3) ? [`S_BRANCH %bb.${next}`] : [])],
    [to, next],
  ];
  const jump = (to) => [[`S_BRANCH %bb.${to}`], [to]];
  if (next === count) return [[c.exit()], []];
  return random.weighted([
    [3, () => [[], [next]]],
    [2, () => jump(next)],
    [0.5, () => jump(ahead())],
    [2, () => either(ahead())],
    [block > 0 ? 6 : 0, () => either(random.between(1, block))],
    [block > 0 ? 0.5 : 0, () => [[c.exit()], []]],
  ])();
}

export function bodyLines(c, prologue) {
  const count = c.random.pick([1, 1, 1, 2, 3, 3, 3, 4, 5, 6]);
  const listsSuccessors = c.random.chance(0.5);
  return Array.from({ length: count }, (_, block) => {
    const inside = statements(c, count === 1 ? 14 : 6);
    const [last, successors] = ending(c, block, count);
    const listed = [...new Set(successors)].map((to) => `%bb.${to}`).join(", ");
    const lines = [
      listsSuccessors && listed && `successors: ${listed}`,
      ...(block === 0 ? prologue : []),
      ...inside,
      ...last,
    ];
    return [
      `  bb.${block}:`,
      ...lines.filter(Boolean).flatMap((line) => line.split("\n").map((each) => `    ${each}`)),
    ];
  }).flat();
}
