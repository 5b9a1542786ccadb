import {
  type RegisterFile,
  type RegisterRange,
  registersIn,
  SCALAR_REGISTER_COUNT,
  VECTOR_REGISTER_COUNT,
} from "../registers.js";
import type { WaveSize } from "../targets.js";
import type { Expr } from "./expr.js";
import type { Write } from "./operation.js";

/** The bits of a register that an instruction really reads or writes, which may be fewer than it names. */
export interface Use {
  readonly file: RegisterFile;
  readonly register: number;
  readonly bits: number;
  /** The lanes of a VGPR: those in EXEC, any of them, or just one. */
  readonly lanes: "active" | "any" | number;
  /** Set for the first word of a lane mask that is read lane by lane, as `v_cndmask` reads it. */
  readonly isLaneMask?: boolean;
}

/** The bits of argument `index` that decide the `wanted` bits of an application. */
function bitsNeeded(expr: Expr & { kind: "apply" }, index: number, wanted: number): number {
  const other = expr.args[index === 0 ? 1 : 0];
  const known = other?.kind === "constant" ? other.value : undefined;
  switch (expr.primitive.name) {
    case "and":
      return wanted & (known ?? -1);
    case "or":
    case "xor":
    case "select":
      return wanted;
    case "add":
    case "sub":
    case "mul":
      return -1 >>> Math.clz32(wanted);
    case "shl":
      return index === 0 && known !== undefined ? wanted >>> known : -1;
    case "shrU":
      return index === 0 && known !== undefined ? wanted << known : -1;
    case "shrS":
      return index === 0 && known !== undefined ? (wanted << known) | (1 << 31) : -1;
    default:
      return -1;
  }
}

/** The lane, if a write is to one constant lane only, as `v_writelane` makes. */
export function onlyLaneOf(write: Write): number | undefined {
  if (write.kind !== "vector" || !write.ignoresExec || write.when?.kind !== "apply") return undefined;
  if (write.when.primitive.name !== "eq" || !write.when.args.some(({ kind }) => kind === "laneId")) return undefined;
  return write.when.args.find((arg) => arg.kind === "constant")?.value;
}

const SMALL_TREE = 32;

/** Gathers the registers that expressions read. */
class ReadCollector {
  readonly reads: Use[] = [];
  /** Most expressions are small trees. Only a large one needs a record of the nodes that have been visited. */
  private seen: Map<Expr, number> | undefined;
  private visits = 0;

  constructor(private readonly waveSize: WaveSize) {}

  private add(file: RegisterFile, register: number, bits: number, lanes: Use["lanes"], isLaneMask: boolean): void {
    const { reads } = this;
    for (let index = 0; index < reads.length; index++) {
      const known = reads[index];
      if (
        known.register !== register ||
        known.file !== file ||
        known.lanes !== lanes ||
        known.isLaneMask !== isLaneMask
      )
        continue;
      if (bits & ~known.bits) reads[index] = { file, register, bits: bits | known.bits, lanes, isLaneMask };
      return;
    }
    reads.push({ file, register, bits: bits | 0, lanes, isLaneMask });
  }

  addWrite(write: Write): void {
    const lanes = write.kind !== "scalar" && write.ignoresExec ? "any" : "active";
    this.visit(write.value, write.kind === "vector" ? (write.bits ?? -1) : -1, lanes);
    if (write.kind !== "mask" && write.when) this.visit(write.when, -1, lanes);
  }

  private visit(expr: Expr, wanted: number, lanes: "active" | "any"): void {
    if (expr.kind === "constant" || wanted === 0) return;
    if (this.visits++ > SMALL_TREE) {
      this.seen ??= new Map();
      const covered = this.seen.get(expr) ?? 0;
      if ((wanted & ~covered) === 0) return;
      this.seen.set(expr, wanted | covered);
    }
    switch (expr.kind) {
      case "scalar":
      case "vector":
        this.add(expr.kind, expr.register, wanted, lanes, false);
        break;
      case "maskBit":
        this.add("scalar", expr.register, -1, lanes, true);
        break;
      case "vectorAt": {
        const lane = expr.lane.kind === "constant" ? expr.lane.value & (this.waveSize - 1) : "any";
        this.add("vector", expr.register, wanted, lane, false);
        this.visit(expr.lane, -1, lanes);
        break;
      }
      case "apply":
        for (let index = 0; index < expr.args.length; index++)
          this.visit(expr.args[index], bitsNeeded(expr, index, wanted), lanes);
        break;
      default:
    }
  }
}

export function readsOf(writes: readonly Write[], waveSize: WaveSize): Use[] {
  const collector = new ReadCollector(waveSize);
  for (const write of writes) collector.addWrite(write);
  return collector.reads;
}

export function useOfWrite(write: Write): Use {
  const { register } = write;
  if (write.kind !== "vector")
    return { file: "scalar", register, bits: -1, lanes: "any", isLaneMask: write.kind === "mask" };
  const lanes = onlyLaneOf(write) ?? (write.ignoresExec ? "any" : "active");
  return { file: "vector", register, bits: (write.bits ?? -1) | 0, lanes, isLaneMask: false };
}

/** Adds the uses of registers that a program can name, with one for each word of a lane mask. */
export function addNamed(list: Use[], uses: readonly Use[], waveSize: WaveSize): void {
  for (const use of uses) {
    if (use.register >= (use.file === "scalar" ? SCALAR_REGISTER_COUNT : VECTOR_REGISTER_COUNT)) continue;
    list.push(use);
    if (use.isLaneMask && waveSize === 64) list.push({ ...use, register: use.register + 1 });
  }
}

export function usesOfRange(range: RegisterRange): Use[] {
  return registersIn(range).map((register) => ({ file: range.file, register, bits: -1, lanes: "any" }));
}
