import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";

// A wide buffer instruction is an access for each dword, since each has its own range check. Mostly they all have one
// answer, and then they can be made as one.

function followsFirst(
  { kind, bytes, into, source }: AccessStep,
  index: number,
  [first]: readonly AccessStep[],
): boolean {
  const [parts, firstParts] = [source.parts, first.source.parts];
  if (!parts || !firstParts || kind !== first.kind || kind === "atomic" || bytes !== 4) return false;
  const isNextRegister = kind === "store" || into === (first.into ?? 0) + index;
  return isNextRegister && parts.base === firstParts.base && parts.immediate === firstParts.immediate + 4 * index;
}

/** The first accesses of a site, if they are such dwords. */
export function dwordsToJoin({ steps, needsEachDword }: Site): AccessStep[] {
  const dwords = needsEachDword ? [] : steps.accesses.filter(({ source }) => source.limit);
  if (dwords.length < 2 || dwords[0] !== steps.accesses[0] || !dwords.every(followsFirst)) return [];
  // Only for a power of two is it cheap to see that no stores overlap.
  return dwords[0].kind === "store" && dwords.length === 3 ? [] : dwords;
}

export function joined(dwords: readonly AccessStep[]): AccessStep {
  const [first] = dwords;
  const bytes = 4 * dwords.length;
  return {
    ...first,
    bytes,
    source: { ...first.source, bytes, data: first.source.data && dwords.flatMap(({ source }) => source.data ?? []) },
    metUnsetRegion: dwords.some(({ metUnsetRegion }) => metUnsetRegion),
  };
}
