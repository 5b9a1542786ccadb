// Which loop of the baseline each loop once was: by its line where that can be followed, else by its place among the others.
import { costliestInOrder, type KeyOf, Matching } from "./matching.js";
import type { ComparedLine, ComparedLoop, ComparedProfile } from "./read.js";

interface Surroundings {
  readonly line?: ComparedLine;
  readonly parent?: ComparedLoop;
}

function surroundingsIn({ loops = [], lines }: ComparedProfile): [ComparedLoop, Surroundings][] {
  const placeOf = ({ file, line }: Partial<ComparedLine>): string => `${file}:${line}`;
  const linesAt = new Map(lines.map((line) => [placeOf(line), line]));
  const numbered = new Map<number | undefined, ComparedLoop>(loops.map((loop) => [loop.number, loop]));
  return loops.map((loop) => [loop, { line: linesAt.get(placeOf(loop)), parent: numbered.get(loop.parent) }]);
}

const nestingOf = ({ loops = [] }: ComparedProfile): string => loops.map(({ depth }) => depth).join();

export function matchLoops(
  before: ComparedProfile,
  after: ComparedProfile,
  lines: Matching<ComparedLine>,
): Matching<ComparedLoop> {
  const loops = new Matching(before.loops ?? [], after.loops ?? []);
  const surroundings = new Map([before, after].flatMap(surroundingsIn));
  const isNestedAlike = nestingOf(before) === nestingOf(after);
  const lineOf = (loop: ComparedLoop): ComparedLine | undefined => surroundings.get(loop)?.line;
  const byText: KeyOf<ComparedLoop> = (loop) =>
    lineOf(loop)?.text === undefined ? undefined : lines.pairNumberOf(lineOf(loop));
  const byLineAndDepth: KeyOf<ComparedLoop> = (loop) => {
    const pair = lines.pairNumberOf(lineOf(loop));
    return pair === undefined ? undefined : `${pair} ${loop.depth}`;
  };
  // An edit may have given one loop the line number of another, so a bare number counts for less than an unchanged nesting.
  const isTrusted = (loop: ComparedLoop): boolean => byText(loop) !== undefined || !isNestedAlike;
  loops.pairBy((loop) => (isTrusted(loop) ? byLineAndDepth(loop) : undefined), costliestInOrder);
  loops.pairBy(byText, costliestInOrder);

  // From the outside in, since a loop's place is inside a loop that has a partner, or inside none.
  for (const depth of new Set(after.loops?.map((loop) => loop.depth).sort((a, b) => a - b))) {
    const gapOf = loops.gaps();
    loops.pairBy((loop) => {
      const { parent } = surroundings.get(loop) ?? {};
      const around = parent ? loops.pairNumberOf(parent) : "none";
      return loop.depth === depth && around !== undefined ? `${around} ${gapOf(loop)}` : undefined;
    }, costliestInOrder);
  }
  return loops;
}
