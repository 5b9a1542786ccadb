import type { CallStandIn, Checksums } from "../../checks/stand-ins.js";
import type { Site } from "../../code/site.js";
import { Field, QUIET_CALLS, QuietCall } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { Callable } from "../../wasm/module.js";
import type { ControlUnit } from "../interpreter/control.js";
import type { LastingMachine } from "../machine.js";
import { entryOfCallee, QUIET_ENTRIES, QuietCallCode, type QuietTables, recordedBy } from "./quiet-call-code.js";

const UNLISTED = -1;
const LIST_BYTES = 4 * QUIET_ENTRIES;

/**
 * Lets waves call frequent functions, and return from them, without leaving WebAssembly. Such a quiet call is a record
 * in the wave, and each check's `CallStandIn` takes the place of its events. If the wave leaves WebAssembly before the
 * return, the checks are shown the call then.
 */
export class QuietCalls {
  readonly run: Callable;
  private readonly tables: QuietTables;
  private readonly checksums: Checksums | undefined;
  private readonly recorded: readonly number[];
  private revision = 0;

  constructor(
    private readonly machine: LastingMachine,
    private readonly standIns: readonly CallStandIn[],
    private readonly control: ControlUnit,
  ) {
    const callees = machine.memory.allocator.allocate(2 * LIST_BYTES, "translated code");
    machine.heap.fill(callees, 2 * LIST_BYTES, UNLISTED);
    this.checksums = standIns.find(({ checksums }) => checksums)?.checksums;
    this.recorded = recordedBy(standIns);
    const checksums = this.checksums && new WebAssembly.Table({ element: "anyfunc", initial: QUIET_ENTRIES });
    this.tables = { callees, states: callees + LIST_BYTES, checksums };
    this.run = new QuietCallCode(machine, standIns, this.tables).built;
  }

  /** After the control unit has made a call: later ones to that function may be quiet. */
  learnFromCall(wave: Wave): void {
    const hasEnteredSubroutine = wave.calls.at(-1)?.callee !== wave.pc;
    if (hasEnteredSubroutine) return;
    const checksum = this.checksums?.of(wave.pc);
    this.dropStaleCallees();
    if (this.checksums && !checksum) return;
    if (this.list(this.tables.callees, entryOfCallee(wave.pc), wave.pc) && checksum)
      this.tables.checksums?.set(entryOfCallee(wave.pc), checksum);
  }

  /** After it has made a jump or a return. */
  learnFromJump(wave: Wave): void {
    const state = this.machine.paths.stateOf(wave);
    if (this.standIns.every((standIn) => standIn.mayReturnIn?.(state) ?? true))
      this.list(this.tables.states, state.id & (QUIET_ENTRIES - 1), state.id);
  }

  /** Must come before translated code runs. */
  dropStaleCallees(): void {
    if (!this.checksums || this.checksums.revision === this.revision) return;
    this.revision = this.checksums.revision;
    this.machine.heap.fill(this.tables.callees, LIST_BYTES, UNLISTED);
  }

  /** Shows the checks each quiet call that has not returned, with the registers that it was made with. */
  reveal(wave: Wave, endings: ReadonlyMap<number, readonly Site[]>): void {
    const depth = wave.scalar(Field.quietCalls);
    if (depth === 0) return;
    const borrowed = [...this.recorded, Field.pc];
    const present = borrowed.map((register) => wave.scalar(register));
    for (let level = 0; level < depth; level++) {
      const saved = (word: number): number => wave.scalar(QUIET_CALLS + level * QuietCall.words + word);
      for (const [index, register] of this.recorded.entries())
        wave.setScalar(register, saved(QuietCall.registers + index));
      wave.pc = saved(QuietCall.callee);
      const [call] = endings.get(saved(QuietCall.site)) ?? [];
      this.control.enter(wave, call, saved(QuietCall.checksum));
    }
    for (const [index, register] of borrowed.entries()) wave.setScalar(register, present[index]);
    wave.setScalar(Field.quietCalls, 0);
  }

  /** Tells whether the entry changed. */
  private list(list: number, entry: number, value: number): boolean {
    const { words } = this.machine.heap;
    const index = (list >>> 2) + entry;
    const isNew = words[index] !== value;
    words[index] = value;
    return isNew;
  }
}
