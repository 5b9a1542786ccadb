import type { MatrixProduct } from "../../isa/semantics/matrix/product.js";
import type { Site } from "../code/site.js";
import { presentRun } from "../state/runs.js";
import { isUnset, markDefined } from "../state/unset-uses.js";
import type { Wave } from "../state/wave.js";
import { MatrixElements } from "./matrix-elements.js";
import type { Origin, Origins, RegisterLane } from "./origins.js";
import { differingCopies } from "./repeated-factors.js";

// Kernels pad their tiles with whatever a register holds and drop the rows that it reaches, so unset bits are followed
// element by element. One of A spoils its row of the result, one of B its column, and one of C its own place. Padding
// along the sum is harmless against a zero in the other factor only if its type has no NaN.

type Spoiler = RegisterLane | undefined;

/** The first unset element of each line. */
function spoilersOfLines(wave: Wave, matrix: MatrixElements, lines: number, step = 1): Spoiler[] {
  return Array.from({ length: lines }, (_, line) => {
    let spoiler: Spoiler;
    for (let along = 0; !spoiler && along < matrix.length; along += step)
      spoiler = matrix.unsetPlace(wave, line, along);
    return spoiler;
  });
}

/** An SGPR holds one scale for all of a factor, or one addend for all of C. */
function scalarSpoiler(wave: Wave, { reads }: MatrixProduct): Spoiler {
  const unset = reads.find(({ file, register }) => file === "scalar" && wave.unsetBits(file, register, 0) !== 0);
  return unset && { file: unset.file, register: unset.register, lane: 0 };
}

/** Says which unset element of the factors reaches a row and a column of the result. Both count through all blocks. */
function factorSpoilers(wave: Wave, product: MatrixProduct): (row: number, column: number) => Spoiler {
  const { depth, places, scales } = product;
  const lines = product.blocks * product.size;
  const a = new MatrixElements(product.a, "a", product, depth);
  const b = new MatrixElements(product.b, "b", product, places ? 2 * depth : depth);
  const picks = places && new MatrixElements(places, "places", product, depth);
  const [ofPicks, ofRowScales, ofColumnScales] = [
    picks && spoilersOfLines(wave, picks, lines),
    scales && spoilersOfLines(wave, new MatrixElements(scales.a, "a scales", product, depth), lines, scales.span),
    scales && spoilersOfLines(wave, new MatrixElements(scales.b, "b scales", product, depth), lines, scales.span),
  ];
  const [ofRows, ofColumns] = [spoilersOfLines(wave, a, lines), spoilersOfLines(wave, b, lines)];
  const [aIsFinite, bIsFinite] = [product.a.type.isAlwaysFinite, product.b.type.isAlwaysFinite];

  function ofTerms(row: number, column: number): Spoiler {
    for (let term = 0; term < depth; term++) {
      const along = picks ? 4 * (term >> 1) + picks.bitsOf(wave, row, term) : term;
      const [inA, inB] = [a.unsetPlace(wave, row, term), b.unsetPlace(wave, column, along)];
      if (inA && (inB || !aIsFinite || b.bitsOf(wave, column, along) !== 0)) return inA;
      if (inB && (!bIsFinite || a.bitsOf(wave, row, term) !== 0)) return inB;
    }
    return undefined;
  }

  return (row, column) =>
    ofPicks?.[row] ??
    ofRowScales?.[row] ??
    ofColumnScales?.[column] ??
    ((ofRows[row] ?? ofColumns[column]) && ofTerms(row, column));
}

/** Before a matrix product: marks what will be unset in its result. Tells whether an operand had an unset bit. */
export function followUnsetOperands(
  wave: Wave,
  site: Site,
  product: MatrixProduct,
  origins: Origins | undefined,
): boolean {
  const copies = product.repeatsFactors
    ? { ofRows: differingCopies(wave, product.a, product), ofColumns: differingCopies(wave, product.b, product) }
    : {};
  const isSuspect = copies.ofRows || copies.ofColumns || site.reads.some((use) => isUnset(wave, use));
  const spoilt = isSuspect ? spoiltPieces(wave, site, product, copies, origins) : [];
  // Only now, since the result may lie over the operands.
  for (const use of site.writes) markDefined(wave, use);
  for (const { place, mask, origin } of spoilt) {
    const { file, register, lane } = place;
    wave.setUnsetBits(file, register, lane, wave.unsetBits(file, register, lane) | mask);
    if (origin) origins?.set(wave, place, { ...origin, isComputed: true });
  }
  return Boolean(isSuspect);
}

interface DifferingCopies {
  readonly ofRows?: readonly Spoiler[];
  readonly ofColumns?: readonly Spoiler[];
}

interface SpoiltPiece {
  readonly place: RegisterLane;
  readonly mask: number;
  readonly origin: Origin | undefined;
}

function spoiltPieces(
  wave: Wave,
  site: Site,
  product: MatrixProduct,
  copies: DifferingCopies,
  origins: Origins | undefined,
): SpoiltPiece[] {
  const { blocks, size, result } = product;
  const c = new MatrixElements(product.c, "c", product, size);
  const d = new MatrixElements(product.d, "d", product, size);
  const ofFactors = factorSpoilers(wave, product);
  const ofAll = scalarSpoiler(wave, product);
  const spoilt: SpoiltPiece[] = [];
  for (let column = 0; column < blocks * size; column++) {
    const firstRow = column - (column % size);
    for (let along = 0; along < size; along++) {
      const spoiler = ofAll ?? c.unsetPlace(wave, column, along) ?? ofFactors(firstRow + along, column);
      const copy = copies.ofRows?.[along] ?? copies.ofColumns?.[column];
      if (!spoiler && !copy) continue;
      const origin = spoiler
        ? origins?.ofUnset(wave, site, spoiler)
        : copy && {
            kind: "unrepeated" as const,
            ...presentRun(wave, site.address),
            file: copy.file,
            register: copy.register,
          };
      for (const { offset, lane, mask } of d.piecesOf(column, along))
        spoilt.push({ place: { file: "vector", register: result.register + offset, lane }, mask, origin });
    }
  }
  return spoilt;
}
