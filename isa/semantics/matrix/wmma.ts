import type { Instruction } from "../../instruction.js";
import { registerOf } from "../operands.js";
import type { LoweringContext } from "../operation.js";
import { type ElementType, elementType, integer, PLACE } from "./elements.js";
import { dealt, spreadOver64, withIndices } from "./layouts.js";
import type { Layout, Matrix } from "./product.js";
import { type Arrangement, type Shape, sourceOf } from "./shape.js";

// WMMA and SWMMAC, the matrix instructions of gfx11 and gfx12.

const SIZE = 16;
/** The bit of C in `op_sel`, `neg_lo` and `neg_hi`. */
const C_BIT = 0b100;

interface Layouts {
  /** A sparse product's B has runs twice as long as its A's. */
  factor(depth: number, type: ElementType, runBits: number): Layout;
  result(type: ElementType): Layout;
}

/** Every 16 lanes hold a copy of A and B. A 16-bit result has half of a register, picked by `op_sel`. */
function gfx11Layouts({ modifiers: { op_sel = 0 } }: Instruction, { waveSize }: LoweringContext): Layouts {
  const rows = dealt({ width: SIZE, groups: waveSize / SIZE, run: 1 });
  return {
    factor: (depth) => dealt({ width: SIZE, groups: 1, run: depth }),
    result: ({ bits }) => (bits === 16 ? withIndices(rows, (index) => 2 * index + (op_sel & C_BIT ? 1 : 0)) : rows),
  };
}

/** How many of its wave32 elements a lane keeps on gfx12. A wave64 halves them, unless they fill only one register. */
function keptInLane(depth: number, { bits }: ElementType, { waveSize }: LoweringContext): number {
  const inWave32 = depth / 2;
  return waveSize === 64 && inWave32 * bits > 32 ? inWave32 / 2 : inWave32;
}

function gfx12Layouts(context: LoweringContext): Layouts {
  const layout = (depth: number, type: ElementType, run: number) =>
    spreadOver64(dealt({ width: SIZE, groups: 2, run: Math.min(run, depth / 2) }), keptInLane(depth, type, context));
  return {
    factor: (depth, type, runBits) => layout(depth, type, runBits / type.bits),
    result: (type) => layout(SIZE, type, SIZE / 2),
  };
}

const RUN_BITS = 64;

export function arrangeWmma(shape: Shape, instruction: Instruction, context: LoweringContext): Arrangement {
  const { target } = context;
  const { neg_lo = 0, neg_hi = 0, clamp, index_key = 0 } = instruction.modifiers;
  const layouts = target.wmmaRepeatsFactors ? gfx11Layouts(instruction, context) : gfx12Layouts(context);

  // `neg_lo` says whether an integer factor is signed. For 16-bit floats, it and `neg_hi` negate halves of registers.
  function factor(which: 0 | 1, depth: number, runBits: number): Matrix {
    const name = shape.factors[which];
    const negated = [neg_lo, neg_hi].map((mask) => ((mask >> which) & 1) === 1);
    const type = name.startsWith("iu") ? integer(Number(name.slice(2)), negated[0]) : elementType(name, target);
    return {
      type,
      layout: layouts.factor(depth, type, runBits),
      source: registerOf(instruction, which === 0 ? "src0" : "src1"),
      negates: type.bits === 16 && negated.includes(true) ? (index) => negated[index % 2] : undefined,
    };
  }

  const depth = shape.isSparse ? shape.depth / 2 : shape.depth;
  const a = factor(0, depth, RUN_BITS);
  const b = factor(1, shape.depth, shape.isSparse ? 2 * RUN_BITS : RUN_BITS);
  const type = elementType(shape.result, target);
  const d = { type, layout: layouts.result(type), source: registerOf(instruction, "dst") };
  const isFloat = type.arithmetic === "f32";
  const common = {
    blocks: 1,
    size: SIZE,
    depth,
    a,
    b,
    d,
    clamps: !isFloat && Boolean(clamp),
    repeatsFactors: target.wmmaRepeatsFactors,
  };

  if (shape.isSparse) {
    const first = index_key * keptInLane(depth, a.type, context);
    const layout = withIndices(a.layout, (index) => first + index);
    return { ...common, c: d, places: { type: PLACE, layout, source: registerOf(instruction, "src2") } };
  }
  const c: Matrix = {
    ...d,
    source: sourceOf(instruction, "src2", type, context),
    absolute: isFloat && (neg_hi & C_BIT) !== 0,
    negates: isFloat && neg_lo & C_BIT ? () => true : undefined,
  };
  return { ...common, c };
}
