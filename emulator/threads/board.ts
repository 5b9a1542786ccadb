import type { Dispatch } from "../job.js";
import { groupCount } from "../launch/memory-plan.js";

const Cell = { groupsTaken: 0, groupsDone: 1, stop: 2, firstSeat: 3 } as const;
const Seat = { empty: 0, taken: 1, closed: 2 } as const;

/** What the threads of one dispatch share besides the heap. */
export class Board {
  constructor(
    readonly cells: Int32Array,
    private readonly dispatch: Pick<Dispatch, "groups" | "onlyGroups">,
  ) {}

  static create(dispatch: Dispatch, threads: number): Board {
    return new Board(new Int32Array(new SharedArrayBuffer(4 * (Cell.firstSeat + threads))), dispatch);
  }

  get groupsLeft(): number {
    return Math.max(groupCount(this.dispatch) - Atomics.load(this.cells, Cell.groupsTaken), 0);
  }

  /** The groups that workers have finished. */
  get groupsDone(): number {
    return Atomics.load(this.cells, Cell.groupsDone);
  }

  get isStopped(): boolean {
    return Atomics.load(this.cells, Cell.stop) !== 0;
  }

  /** Hands out work-groups in rising order. */
  readonly nextGroup = (count = 1): number | undefined => {
    if (this.groupsLeft === 0) return undefined;
    const ordinal = Atomics.add(this.cells, Cell.groupsTaken, count);
    return ordinal < groupCount(this.dispatch) ? (this.dispatch.onlyGroups?.[ordinal] ?? ordinal) : undefined;
  };

  addGroupsDone(count: number): void {
    Atomics.add(this.cells, Cell.groupsDone, count);
  }

  stop(): void {
    Atomics.store(this.cells, Cell.stop, 1);
  }

  /** A worker that has started up joins, unless the dispatch is already over. */
  join(thread: number): boolean {
    return Atomics.compareExchange(this.cells, Cell.firstSeat + thread, Seat.empty, Seat.taken) === Seat.empty;
  }

  /** Keeps a worker out if it has not joined yet, and tells whether it had. */
  close(thread: number): boolean {
    return Atomics.compareExchange(this.cells, Cell.firstSeat + thread, Seat.empty, Seat.closed) === Seat.taken;
  }
}
