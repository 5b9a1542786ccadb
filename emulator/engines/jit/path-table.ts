import type { PathState } from "../../code/paths.js";
import { Field } from "../../state/layout.js";
import type { WaveCode } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import { I32, Type } from "../../wasm/opcodes.js";
import type { LastingMachine } from "../machine.js";
import type { Tables } from "./tables.js";
import type { Trace } from "./trace.js";

const ROWS = 64;
const EMPTY = -1;

/**
 * The scoreboard and the wait states of a whole trace, in one look-up. A row holds a path state in which the trace has
 * no suspect step, and then the state at each of its exits.
 */
export class PathTable {
  private readonly rowBytes: number;
  private readonly offset: number;
  /** For each state at the start: those at the exits, or nothing if a step is suspect. */
  private readonly atExits = new Map<PathState, readonly PathState[] | undefined>();
  /** The same before each instruction, as far as a wave has needed them. */
  private readonly walks = new Map<PathState, PathState[]>();

  constructor(
    private readonly machine: LastingMachine,
    private readonly trace: Trace,
    private readonly tables: Tables,
  ) {
    this.rowBytes = 4 * (1 + trace.exits.length);
    this.offset = tables.take(ROWS * this.rowBytes, EMPTY);
  }

  /** Gives the local that points at the wave's row. */
  emitLookup(code: WaveCode, missIf: (pushCondition: () => void) => void): Local {
    const row = code
      .scalar(Field.pathState)
      .i32(ROWS - 1)
      .op(I32.and)
      .i32(this.rowBytes)
      .op(I32.mul)
      .base()
      .op(I32.add)
      .keep(Type.i32);
    missIf(() => code.get(row).memory(I32.load, this.offset).scalar(Field.pathState).op(I32.ne));
    return row;
  }

  emitExit(code: WaveCode, row: Local, exit: number): void {
    code.setScalar(Field.pathState, () => code.get(row).memory(I32.load, this.offset + 4 * (1 + exit)));
  }

  /** Adds a state, unless the trace has a suspect step in it. */
  admit(state: PathState): boolean {
    const { sites, exits } = this.trace;
    if (!this.atExits.has(state))
      this.atExits.set(
        state,
        this.machine.paths.statesAlong(
          state,
          sites,
          exits.map(({ length }) => length),
        ),
      );
    const atExits = this.atExits.get(state);
    if (!atExits) return false;
    const row = (this.tables.addressOf(this.offset) + (state.id & (ROWS - 1)) * this.rowBytes) >>> 2;
    this.machine.heap.words.set([state.id, ...atExits.map(({ id }) => id)], row);
    return true;
  }

  /** The state before an instruction, for a wave that entered in an admitted state. */
  stateAt(start: PathState, position: number): PathState {
    const walk = this.walks.get(start) ?? [start];
    this.walks.set(start, walk);
    for (let last = walk.length - 1; last < position; last++)
      walk.push(this.machine.paths.step(walk[last], this.trace.sites[last]).next);
    return walk[position];
  }
}
