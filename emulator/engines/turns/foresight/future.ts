import { EXEC, SCALAR_REGISTER_COUNT, VECTOR_REGISTER_COUNT } from "../../../../isa/registers.js";
import type { Known } from "../../../../isa/semantics/evaluate.js";
import { listLanes } from "../../../state/lanes.js";
import type { Wave } from "../../../state/wave.js";
import { isKnown, knownOrNot, Row } from "./row.js";

/** A state that a wave may get into: how its registers and its scratch would differ from what they are now. */
export class Future implements Known {
  /** The registers that no program can name. They last for one instruction. */
  private readonly stagedScalars = new Map<number, number>();
  private readonly stagedRows = new Map<number, Row>();
  /** EXEC seldom changes. */
  private lastMask = { low: 0, high: 0, lanes: [] as readonly number[] };

  constructor(
    readonly wave: Wave,
    public pc = wave.pc,
    readonly scalars = new Map<number, number>(),
    /** By the index of their first word in the heap. */
    readonly rows = new Map<number, Row>(),
    /** Rows as the wave has them, which all its futures share. */
    private readonly present = new Map<number, Row>(),
  ) {}

  /** The same for equal futures of one wave. */
  get text(): string {
    const scalars = [...this.scalars].map(([register, word]) => `${register}=${word}`);
    const rows = [...this.rows].map(([index, row]) => `${index}:${row.text}`);
    return `${this.pc} ${scalars.sort().join(" ")} ${rows.sort().join(" ")}`;
  }

  fork(): Future {
    const twin = new Future(this.wave, this.pc, new Map(this.scalars), new Map(this.rows), this.present);
    for (const [register, word] of this.stagedScalars) twin.stagedScalars.set(register, word);
    for (const [register, row] of this.stagedRows) twin.stagedRows.set(register, row);
    return twin;
  }

  endInstruction(): void {
    if (this.stagedScalars.size > 0) this.stagedScalars.clear();
    if (this.stagedRows.size > 0) this.stagedRows.clear();
  }

  scalar(register: number): number | undefined {
    return knownOrNot(this.scalarWord(register));
  }

  vector(register: number, lane: number | undefined): number | undefined {
    return lane === undefined ? undefined : knownOrNot(this.vectorRow(register).words[lane]);
  }

  scalarWord(register: number): number {
    return this.scalarsWith(register).get(register) ?? this.wave.scalar(register);
  }

  setScalar(register: number, word: number): void {
    this.scalarsWith(register).set(register, word);
  }

  /** The lanes of a mask, if it is known. */
  lanesIn(register = EXEC): readonly number[] | undefined {
    const low = this.scalarWord(register);
    const high = this.wave.size === 64 ? this.scalarWord(register + 1) : 0;
    if (!isKnown(low) || !isKnown(high)) return undefined;
    if (low !== this.lastMask.low || high !== this.lastMask.high)
      this.lastMask = { low, high, lanes: listLanes({ low, high }) };
    return this.lastMask.lanes;
  }

  vectorRow(register: number): Row {
    return this.stagedRows.get(register) ?? this.rowAt(this.wave.indexOf("vector", register, 0));
  }

  setVectorRow(register: number, row: Row): void {
    if (register >= VECTOR_REGISTER_COUNT) this.stagedRows.set(register, row);
    else this.rows.set(this.wave.indexOf("vector", register, 0), row);
  }

  rowAt(index: number): Row {
    const known = this.rows.get(index) ?? this.present.get(index);
    if (known) return known;
    const row = new Row(Array.from(this.wave.words.subarray(index, index + this.wave.size)));
    this.present.set(index, row);
    return row;
  }

  private scalarsWith(register: number): Map<number, number> {
    return register < SCALAR_REGISTER_COUNT ? this.scalars : this.stagedScalars;
  }
}
