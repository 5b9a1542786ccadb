import { EXEC, isInExec } from "../../../isa/registers.js";
import { constant, type Expr, OPS, scalar } from "../../../isa/semantics/expr.js";
import type { Use } from "../../../isa/semantics/footprint.js";
import type { Write } from "../../../isa/semantics/operation.js";
import { PRIMITIVES } from "../../../isa/semantics/primitives.js";
import type { WaveSize } from "../../../isa/targets.js";
import type { Assumption } from "../../code/site.js";
import { isPerLane, laneMarksOf } from "../../state/unset-uses.js";
import { dropDeadWrites } from "./dead-writes.js";
import type { LiveRegisters } from "./live-registers.js";
import { Run, type WordStore, wordsOfMask } from "./run.js";

const { and, xor } = OPS;

/** `position` is the instruction at which the interpreter takes over if a guard of the run fails. */
export type RunSink = (run: Run, position: number) => void;

/** Gathers the effects of a trace's instructions into runs, and remembers what its guards have proved. */
export class Fuser {
  private run: Run;
  private readonly constants = new Map<number, number>();
  /** The marks of registers that are known to be defined in the lanes of the present EXEC. */
  private readonly definedInActiveLanes = new Set<number>();
  private proved: Assumption[] = [];
  /** The instruction being added, and whether anything of it has been. */
  private position = 0;
  private isAtItsStart = true;
  /** Where the run starts. A run that starts inside an instruction can have no guard. */
  private runPosition: number | undefined = 0;

  constructor(
    private readonly waveSize: WaveSize,
    private readonly live: readonly LiveRegisters[] | undefined,
    private readonly sink: RunSink,
  ) {
    this.run = new Run(waveSize, this.constants);
  }

  startInstruction(position: number): void {
    this.position = position;
    this.isAtItsStart = true;
    if (this.run.isEmpty) this.runPosition = position;
  }

  /** Leaves for the interpreter unless `value` is zero. Guards come before an instruction's effects. */
  guard(value: Expr): void {
    let hoisted = this.run.uniformValue(value);
    if (hoisted?.kind === "constant" && hoisted.value === 0) return;
    if (!hoisted || this.runPosition === undefined) {
      this.flush();
      hoisted = this.run.uniformValue(value) ?? value;
    }
    this.run.guards.push(hoisted);
  }

  /** As `guard`. A test of some bits of one register is made only once while the register keeps its value. */
  guardZero(value: Expr): void {
    const [read, mask] =
      value.kind === "apply" && value.primitive === PRIMITIVES.and ? value.args : [value, constant(-1)];
    if (read.kind === "scalar" && mask.kind === "constant") this.guardBits(read.register, mask.value, 0);
    else this.guard(value);
  }

  /** Those about one register take one guard. */
  guardAssumptions(assumptions: readonly Assumption[]): void {
    let [mask, value] = [0, 0];
    assumptions.forEach((one, index) => {
      mask |= one.mask;
      value |= one.value;
      if (assumptions[index + 1]?.register === one.register) return;
      this.guardBits(one.register, mask, value);
      mask = value = 0;
    });
  }

  private guardBits(register: number, mask: number, value: number): void {
    const covers = (known: Assumption): boolean =>
      known.register === register && (known.mask & mask) === mask && (known.value & mask) === value;
    if (this.proved.some(covers)) return;
    this.guard(xor(and(scalar(register), mask), value));
    this.proved.push({ register, mask, value });
  }

  get hasFullExec(): boolean {
    return this.run.hasFullExec;
  }

  /** Flushes unless the pending run can have a guard and leaves a row as it is in memory. Gives the run's position. */
  startOfRunThatKeeps(row: number): number {
    if (this.runPosition === undefined || this.run.changes(row)) this.flush();
    return this.runPosition ?? this.position;
  }

  /** From here on the code needs no blending. */
  guardFullExec(): void {
    if (this.run.hasFullExec) return;
    const words = wordsOfMask(EXEC, this.waveSize);
    this.flush();
    const guards = words.filter((word) => this.constants.get(word) !== -1).map((word) => xor(scalar(word), -1));
    if (guards.length === 0) return;
    this.run.guards.push(...guards);
    this.flush();
    for (const word of words) this.constants.set(word, -1);
    this.run = new Run(this.waveSize, this.constants);
  }

  /** Leaves for the interpreter if a use would meet an unset bit. */
  guardDefined(use: Use): void {
    const marks = laneMarksOf(use);
    if (this.isKnownDefined(use)) return;
    for (const [word, bits] of this.marksOf(use)) {
      const known = this.run.uniformValue(bits);
      const isWhole = known?.kind === "constant" && known.value === -1;
      this.guard(and(scalar(word), bits));
      // What the guard proved about memory is a constant from now on.
      if (isWhole && !this.run.scalars.has(word) && !this.run.masks.has(marks)) this.constants.set(word, 0);
    }
    if (isPerLane(use) && use.lanes === "active") this.definedInActiveLanes.add(marks);
  }

  /** Adds writes whose results have no unset bit. */
  addDefined(writes: readonly Write[], results: readonly Use[]): void {
    let all = writes;
    for (const use of results) if (!this.isKnownDefined(use)) all = all.concat(this.defining(use));
    this.add(all, results);
  }

  private isKnownDefined(use: Use): boolean {
    const marks = laneMarksOf(use);
    if (!isPerLane(use)) return this.run.isZero(marks);
    if (use.lanes === "active" && this.definedInActiveLanes.has(marks)) return true;
    return this.run.isZero(marks) && (this.waveSize === 32 || this.run.isZero(marks + 1));
  }

  private defining(use: Use): Write[] {
    const cleared = use.file === "scalar" ? { ...use, bits: -1 } : use;
    return this.marksOf(cleared).map(([register, bits]) => ({
      kind: "scalar",
      register,
      value: and(scalar(register), xor(bits, -1)),
    }));
  }

  add(writes: readonly Write[], defined: readonly Use[] = []): void {
    if (writes.length === 0) return;
    if (!this.run.tryAdd(writes)) {
      this.flush();
      this.run.tryAdd(writes);
    }
    this.isAtItsStart = false;
    let changesExec = false;
    for (const { kind, register } of writes) {
      if (kind === "vector") continue;
      this.definedInActiveLanes.delete(register);
      this.definedInActiveLanes.delete(register - 1);
      changesExec ||= isInExec(register);
      const isStillTrue = (known: Assumption): boolean =>
        known.register !== register && (kind !== "mask" || known.register !== register + 1);
      if (!this.proved.every(isStillTrue)) this.proved = this.proved.filter(isStillTrue);
    }
    for (const use of defined)
      if (isPerLane(use) && typeof use.lanes !== "number") this.definedInActiveLanes.add(laneMarksOf(use));
    if (changesExec) this.definedInActiveLanes.clear();
  }

  store(stores: readonly WordStore[]): void {
    for (const store of stores) {
      if (this.run.tryStore(store)) continue;
      this.flush();
      this.run.tryStore(store);
    }
    this.isAtItsStart = false;
  }

  /** Emits all that is pending, so that the wave's state is in memory. */
  flush(): void {
    const { run } = this;
    if (!run.isEmpty) {
      // Inside an instruction, the interpreter may yet have to start it again.
      const live = this.live?.slice(this.position, this.position + (this.isAtItsStart ? 1 : 2));
      const dropped = live ? dropDeadWrites(run, live, this.waveSize) : [];
      this.sink(run, this.runPosition ?? this.position);
      for (const register of dropped) this.constants.delete(register);
      for (const [register, value] of run.scalars) {
        if (value.kind === "constant") this.constants.set(register, value.value);
        else this.constants.delete(register);
      }
      for (const register of run.masks.keys())
        for (const word of wordsOfMask(register, this.waveSize)) this.constants.delete(word);
      this.run = new Run(this.waveSize, this.constants);
    }
    this.runPosition = this.isAtItsStart ? this.position : undefined;
  }

  /** After a flush: other code is about to change memory, or registers that runs never write. */
  noteEffect(): void {
    this.isAtItsStart = false;
    this.runPosition = undefined;
  }

  /** The value that a scalar register is known to have after a flush. */
  constantOf(register: number): number | undefined {
    return this.constants.get(register);
  }

  /** The words that mark a use's unset bits or lanes, each with the bits of it that concern the use. */
  private marksOf(use: Use): [word: number, bits: Expr][] {
    const marks = laneMarksOf(use);
    const { lanes } = use;
    if (!isPerLane(use)) return [[marks, constant(use.bits)]];
    if (typeof lanes === "number") return [[marks + (lanes >> 5), constant(1 << lanes)]];
    return wordsOfMask(marks, this.waveSize).map((word) => [
      word,
      lanes === "any" ? constant(-1) : scalar(EXEC + word - marks),
    ]);
  }
}
