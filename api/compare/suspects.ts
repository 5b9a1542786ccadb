// The elements whose bytes differ between builds. Each later step lets some go, and what is left are the differences.
import { sameBytes } from "../elements/compare.js";
import { ELEMENT_TYPES, type ElementType, elementsOf, type Numeric } from "../elements/types.js";
import { pointerTest } from "./addresses.js";
import { type Contents, contentsOf, type Entrant, type Trial } from "./build.js";
import type { Output } from "./outputs.js";
import type { LeftOut, Reason } from "./result.js";

/** Elements of one output and one type, in rising order. An output with no type of its own may have several such. */
export interface Suspects {
  readonly output: Output;
  readonly type: ElementType;
  indices: number[];
}

/** The counts of a comparison. */
export class Tally {
  elements = 0;
  /** By output. */
  readonly tolerated = new Map<string, number>();
  private readonly counts = new Map<string, LeftOut>();

  get leftOut(): LeftOut[] {
    return [...this.counts.values()];
  }

  get compared(): number {
    return Math.max(
      this.leftOut.reduce((rest, { elements }) => rest - elements, this.elements),
      0,
    );
  }

  leaveOut(buffer: string, reason: Reason, elements: number): void {
    const key = `${reason} ${buffer}`;
    if (elements > 0)
      this.counts.set(key, { buffer, reason, elements: elements + (this.counts.get(key)?.elements ?? 0) });
  }
}

/** Gives how many it has let go. */
export function release(suspects: Suspects, isInnocent: (index: number) => boolean): number {
  const before = suspects.indices.length;
  suspects.indices = suspects.indices.filter((index) => !isInnocent(index));
  return before - suspects.indices.length;
}

export function valuesIn(trial: Trial, { output, type }: Suspects): (index: number) => Numeric {
  const elements = elementsOf(contentsOf(trial, output).bytes, type);
  return (index) => type.load(elements[index]);
}

/** Bytes with no type are taken as words, if they can be. */
export const typeToCompare = ({ type }: Output, { bytes }: Contents): ElementType =>
  type ?? (bytes.length % 4 === 0 ? ELEMENT_TYPES.u32 : ELEMENT_TYPES.u8);

/** The offsets of an element's bytes that are set in every build, and differ. */
export function differingBytes(all: readonly Contents[], { size }: ElementType, index: number): number[] {
  const offsets: number[] = [];
  for (let at = index * size; at < (index + 1) * size; at++) {
    const differs = all.some(({ bytes }) => bytes[at] !== all[0].bytes[at]);
    if (differs && !all.some(({ unset }) => unset?.[at])) offsets.push(at);
  }
  return offsets;
}

/** An integer may be a part of a struct, so its set bytes count even beside padding. A float needs all of them. */
function isUnset(marks: readonly Uint8Array[], { size, kind }: ElementType, index: number): boolean {
  let count = 0;
  for (let at = index * size; at < (index + 1) * size; at++) if (marks.some((unset) => unset[at])) count++;
  return count >= (kind === "float" ? 1 : size);
}

/** Leaves out what is unset, and pointers. */
export function suspectsIn(output: Output, entrants: readonly Entrant[], tally: Tally): Suspects {
  const all = entrants.map((entrant) => contentsOf(entrant, output));
  const type = typeToCompare(output, all[0]);
  const [first, ...others] = all.map(({ bytes }) => bytes);
  const length = first.length / type.size;
  const unlike = others.filter((bytes) => Buffer.compare(first, bytes) !== 0);
  const marks = all.flatMap(({ unset }) => (unset ? [unset] : []));
  const isInPointer = pointerTest(entrants, output);
  const indices: number[] = [];
  let [unset, pointers] = [0, 0];
  for (let index = 0; index < length && unlike.length + marks.length > 0; index++) {
    if (marks.length > 0 && isUnset(marks, type, index)) unset++;
    else if (unlike.some((bytes) => !sameBytes(first, bytes, index * type.size, type.size))) {
      const offsets = differingBytes(all, type, index);
      if (offsets.length === 0) unset++;
      else if (offsets.every(isInPointer)) pointers++;
      else indices.push(index);
    }
  }
  tally.elements += length;
  tally.leaveOut(output.name, "unset", unset);
  tally.leaveOut(output.name, "address", pointers);
  return { output, type, indices };
}
