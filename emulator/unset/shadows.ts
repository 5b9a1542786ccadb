import { EXEC, type RegisterFile } from "../../isa/registers.js";
import {
  type Application,
  apply,
  constant,
  type Expr,
  maskBit,
  OPS,
  scalar,
  vector,
  vectorAt,
} from "../../isa/semantics/expr.js";
import { onlyLaneOf } from "../../isa/semantics/footprint.js";
import type { MaskWrite, ScalarWrite, VectorWrite, Write } from "../../isa/semantics/operation.js";
import type { UnsetRule } from "../../isa/semantics/primitives.js";
import type { WaveSize } from "../../isa/targets.js";
import { shadowOf, unsetLanesOf } from "../state/layout.js";

// Follows never-written bits, by turning writes into further writes to shadow registers. Engines run both alike.
// The shadow of a word has a one for each unset bit. The shadow of a double is a flag.

const { and, or, xor, sub, eq, select, shl, shrS, ltU } = OPS;
const not = (a: Expr): Expr => xor(a, -1);
const DEFINED = constant(0);
const isDefined = (shadow: Expr): boolean => shadow.kind === "constant" && shadow.value === 0;
export const anyBit = (shadow: Expr): Expr => not(eq(shadow, 0));
const union = (shadows: readonly Expr[]): Expr => shadows.reduce((all, shadow) => or(all, shadow));
const upwards = (shadow: Expr): Expr => or(shadow, sub(0, shadow));
const SIGN = 1 << 31;

/** Whether a < b could come out either way, by comparing the extremes that the unset bits allow. */
function orderIsOpen({ primitive, args }: Application, [unsetA, unsetB]: readonly Expr[]): Expr {
  const [a, b] = args.map((arg) => (primitive.name === "ltS" ? xor(arg, SIGN) : arg));
  return xor(ltU(and(a, not(unsetA)), or(b, unsetB)), ltU(or(a, unsetA), and(b, not(unsetB))));
}

/** `sign` is the bit that makes a number less, if there is one. */
function extremesDiffer({ primitive, args }: Application, shadows: readonly Expr[], sign: number): Expr {
  const resultWith = (bits: number): Expr =>
    apply(
      primitive,
      args.map((arg, index) => select(shadows[index], bits, arg)),
    );
  return anyBit(xor(resultWith(sign), resultWith(~sign)));
}

const RULES: Record<UnsetRule, (expr: Application, shadows: readonly Expr[]) => Expr> = {
  any: (_, shadows) => anyBit(union(shadows)),
  monotone: (expr, shadows) => extremesDiffer(expr, shadows, 0),
  signedMonotone: (expr, shadows) => extremesDiffer(expr, shadows, SIGN),
  carry: (_, shadows) => upwards(union(shadows)),
  product: ({ args: [a, b] }, [unsetA, unsetB]) =>
    and(upwards(or(unsetA, unsetB)), and(anyBit(or(a, unsetA)), anyBit(or(b, unsetB)))),
  and: ({ args: [a, b] }, [unsetA, unsetB]) => or(and(unsetA, or(b, unsetB)), and(unsetB, a)),
  or: ({ args: [a, b] }, [unsetA, unsetB]) => or(and(unsetA, or(not(b), unsetB)), and(unsetB, not(a))),
  xor: (_, shadows) => union(shadows),
  shift: ({ primitive, args: [, amount] }, [unsetValue, unsetAmount]) =>
    or(apply(primitive, [unsetValue, amount]), anyBit(and(unsetAmount, 31))),
  permute: ({ primitive, args: [, , selectors] }, [unsetHigh, unsetLow, unsetSelectors]) => {
    const fills = apply(primitive, [DEFINED, DEFINED, selectors]);
    const inByte = (byte: number): Expr => and(anyBit(and(unsetSelectors, byte)), byte);
    const undecided = [0, 8, 16, 24].map((shift) => inByte(0xff << shift));
    return union([xor(apply(primitive, [unsetHigh, unsetLow, selectors]), fills), ...undecided]);
  },
  // A defined bit that differs settles it.
  equal: ({ args: [a, b] }, shadows) => and(anyBit(union(shadows)), eq(and(xor(a, b), not(union(shadows))), 0)),
  less: orderIsOpen,
  select: ({ args: [mask, a, b] }, [unsetMask, unsetA, unsetB]) =>
    or(select(mask, unsetA, unsetB), and(unsetMask, union([xor(a, b), unsetA, unsetB]))),
};

/** Which registers may have unset bits. The shadows of the others fold away. */
export type MayBeUnset = (file: RegisterFile, register: number) => boolean;

class ShadowBuilder {
  private readonly known = new Map<Expr, Expr>();

  constructor(
    private readonly waveSize: WaveSize,
    private readonly mayBeUnset: MayBeUnset,
  ) {}

  writesFor(write: Write): Write[] {
    if (write.kind === "scalar") return [this.scalarWrite(write)];
    if (write.kind === "mask") return [this.maskWrite(write)];
    const lane = write.value.uniform && write.bits === undefined ? onlyLaneOf(write) : undefined;
    return lane === undefined ? this.vectorWrites(write) : this.laneWrites(write, lane);
  }

  /** `v_writelane`, of which spills make many, touches one word of the shadow and one bit of the marks. */
  private laneWrites(write: VectorWrite, lane: number): Write[] {
    const shadow = this.of(write.value);
    const marks = unsetLanesOf(write.register) + (lane >> 5);
    return [
      { ...write, register: shadowOf("vector", write.register), value: shadow },
      { kind: "scalar", register: marks, value: select(1 << lane, anyBit(shadow), scalar(marks)) },
    ];
  }

  private scalarWrite({ register, value, when }: ScalarWrite): Write {
    const shadow = this.of(when ? select(when, value, scalar(register)) : value);
    return { kind: "scalar", register: shadowOf("scalar", register), value: shadow };
  }

  private maskWrite({ register, value }: MaskWrite): Write {
    const unset = anyBit(this.of(and(maskBit(EXEC), value)));
    return { kind: "mask", register: shadowOf("scalar", register), value: unset, ignoresExec: true };
  }

  /** These cover every lane, since an unset bit of EXEC leaves a lane unset whether or not it was written. */
  private vectorWrites({ register, value, bits = -1, when, ignoresExec }: VectorWrite): Write[] {
    const written = and(and(ignoresExec ? -1 : maskBit(EXEC), when ?? -1), bits);
    const shadow = or(this.of(written), select(written, this.of(value), vectorShadow(register)));
    return [
      { kind: "vector", register: shadowOf("vector", register), value: shadow, ignoresExec: true },
      { kind: "mask", register: unsetLanesOf(register), value: anyBit(shadow), ignoresExec: true },
    ];
  }

  of(expr: Expr): Expr {
    const shadow = this.known.get(expr) ?? this.derive(expr);
    this.known.set(expr, shadow);
    return shadow;
  }

  private derive(expr: Expr): Expr {
    switch (expr.kind) {
      case "scalar":
        return this.mayBeUnset("scalar", expr.register) ? scalar(shadowOf("scalar", expr.register)) : DEFINED;
      case "maskBit":
        return this.mayBeUnset("scalar", expr.register) ? maskBit(shadowOf("scalar", expr.register)) : DEFINED;
      case "vector":
        return this.mayBeUnset("vector", expr.register) ? vectorShadow(expr.register) : DEFINED;
      case "vectorAt": {
        const fromLane = anyBit(and(this.of(expr.lane), this.waveSize - 1));
        return this.mayBeUnset("vector", expr.register)
          ? or(fromLane, this.inLane(expr.register, expr.lane))
          : fromLane;
      }
      case "apply": {
        const shadows = expr.args.map((arg) => this.of(arg));
        return shadows.every(isDefined) ? DEFINED : RULES[expr.primitive.unset](expr, shadows);
      }
      default:
        return DEFINED;
    }
  }

  private inLane(register: number, lane: Expr): Expr {
    const [low, high] = [scalar(unsetLanesOf(register)), scalar(unsetLanesOf(register) + 1)];
    const word = this.waveSize === 32 ? low : select(eq(and(lane, 32), 0), low, high);
    const isUnset = shrS(shl(word, sub(31, lane)), 31);
    return and(isUnset, vectorAt(shadowOf("vector", register), lane));
  }
}

const vectorShadow = (register: number): Expr =>
  and(maskBit(unsetLanesOf(register)), vector(shadowOf("vector", register)));

/** Joins writes to one VGPR, such as its two halves, since each shadow write replaces the whole shadow. */
function joinWrites(writes: readonly Write[]): Write[] {
  const joined: Write[] = [];
  for (const write of writes) {
    const index = joined.findIndex(({ kind, register }) => kind === "vector" && register === write.register);
    const earlier = joined[index];
    if (write.kind !== "vector" || earlier?.kind !== "vector") {
      joined.push(write);
      continue;
    }
    const merge = (next: VectorWrite, old: Expr): Expr =>
      select(and(next.when ?? -1, next.bits ?? -1), next.value, old);
    const value = merge(write, merge(earlier, vector(write.register)));
    joined[index] = { kind: "vector", register: write.register, value, ignoresExec: write.ignoresExec };
  }
  return joined;
}

/** The writes that keep the shadows right. They take effect together with `writes`. */
export function shadowWrites(
  writes: readonly Write[],
  waveSize: WaveSize,
  mayBeUnset: MayBeUnset = () => true,
): Write[] {
  const builder = new ShadowBuilder(waveSize, mayBeUnset);
  return joinWrites(writes).flatMap((write) => builder.writesFor(write));
}

/** The unset bits of each value. */
export function shadowsOf(values: readonly Expr[], waveSize: WaveSize, mayBeUnset: MayBeUnset): Expr[] {
  const builder = new ShadowBuilder(waveSize, mayBeUnset);
  return values.map((value) => builder.of(value));
}
