import type { Use } from "../../../isa/semantics/footprint.js";
import type { MatrixProduct } from "../../../isa/semantics/matrix/product.js";
import type { Site } from "../../code/site.js";
import type { Callable } from "../../wasm/module.js";
import { I32 } from "../../wasm/opcodes.js";
import {
  type Factor,
  MULTIPLY_SIGNATURE,
  panelOfFactor,
  registersOfMultiply,
  UNPACK_SIGNATURE,
} from "../matrix/functions.js";
import { FACTOR_PANEL_BYTES, firstRegisterOf } from "../matrix/index.js";
import { registerCountOf } from "../matrix/packing.js";
import type { Emission } from "./emission.js";

/** The panels of a trace stay within this many bytes, so that they stay in the CPU's nearest cache. */
const PANELS_BYTES = 16 << 10;

/** A factor that the trace has unpacked, from registers that have not changed since. */
interface Unpacked {
  readonly unpack: Callable;
  readonly first: number;
  readonly count: number;
  /** Among the panels. */
  readonly offset: number;
  readonly bytes: number;
}

/** Emits matrix products. A factor that several of them share is unpacked once. */
export class Products {
  private unpacked: Unpacked[] = [];
  private panels: number | undefined;
  private nextOffset = 0;

  constructor(private readonly emission: Emission) {}

  /** No operand may have an unset bit. */
  emit(product: MatrixProduct): void {
    const { code, module, fuser, machine } = this.emission;
    const { unpack, multiply } = machine.matrixUnit.functionsOf(product);
    fuser.flush();
    const a = this.factor(product, "a", unpack.a);
    const b = this.factor(product, "b", unpack.b, a);
    for (const factor of [a, b]) this.pushPanel(factor);
    for (const matrix of registersOfMultiply(product)) code.rowAddress(firstRegisterOf(matrix));
    code.call(module.import(multiply, MULTIPLY_SIGNATURE));
    fuser.noteEffect();
  }

  noteWrites(site: Site): void {
    if (this.unpacked.length === 0) return;
    const changes = ({ first, count }: Unpacked, { file, register }: Use): boolean =>
      file === "vector" && register >= first && register < first + count;
    this.unpacked = this.unpacked.filter((factor) => !site.writes.some((use) => changes(factor, use)));
  }

  private factor(product: MatrixProduct, which: Factor, unpack: Callable, kept?: Unpacked): Unpacked {
    const { code, module } = this.emission;
    const first = firstRegisterOf(product[which]);
    const known = this.unpacked.find((factor) => factor.unpack === unpack && factor.first === first);
    if (known) return known;
    const panel = panelOfFactor(product, which);
    const bytes = panel.end;
    const factor = {
      unpack,
      first,
      count: registerCountOf(product[which], panel),
      offset: this.take(bytes, kept),
      bytes,
    };
    this.unpacked.push(factor);
    this.emission.handOverIf(() => {
      code.rowAddress(first);
      this.pushPanel(factor);
      code.call(module.import(unpack, UNPACK_SIGNATURE)).op(I32.eqz);
    });
    return factor;
  }

  /** Takes room in turn from the oldest panels, but not from the one that is `kept`. */
  private take(bytes: number, kept: Unpacked | undefined): number {
    const overlaps = (other: Unpacked, offset: number): boolean =>
      other.offset < offset + bytes && offset < other.offset + other.bytes;
    const candidates = [this.nextOffset, 0, kept ? kept.offset + kept.bytes : 0];
    const fits = (offset: number): boolean => offset + bytes <= PANELS_BYTES && !(kept && overlaps(kept, offset));
    const offset = candidates.find(fits) ?? PANELS_BYTES;
    this.unpacked = this.unpacked.filter((other) => !overlaps(other, offset));
    this.nextOffset = offset + bytes;
    return offset;
  }

  private pushPanel({ offset }: Unpacked): void {
    const { code, tables } = this.emission;
    this.panels ??= tables.take(PANELS_BYTES + FACTOR_PANEL_BYTES);
    code
      .base()
      .i32(this.panels + offset)
      .op(I32.add);
  }
}
