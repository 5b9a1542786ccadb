import { FRAME_POINTER, STACK_POINTER } from "../../isa/registers.js";
import { isOwedAtReturn } from "../../isa/rules/call-abi.js";
import { CalleeSaved } from "../checks/callee-saved.js";
import type { ControlUnit } from "../interpreter/control.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import { Field, QUIET_CALLS, QuietCall, shadowOf } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import { QUIET_ENTRIES, WorkArea } from "../state/work-area.js";
import type { Callable } from "../wasm/module.js";
import { entryOfCallee, QuietCallCode, RECORDED } from "./quiet-call-code.js";

const UNLISTED = -1;
const POINTER_SHADOWS = [STACK_POINTER, FRAME_POINTER].map((register) => shadowOf("scalar", register));
/** What showing a call to the checks changes, and what must then be put back. */
const BORROWED = [...RECORDED, ...POINTER_SHADOWS, Field.pc];

/**
 * Lets waves call frequent functions, and return from them, without leaving WebAssembly. Such a quiet call is a record
 * in the wave, and quick tests stand in for the checks. If the wave leaves WebAssembly before the return, the checks
 * are shown the call then.
 */
export class QuietCalls {
  readonly run: Callable;
  private readonly checksums = new WebAssembly.Table({ element: "anyfunc", initial: QUIET_ENTRIES });
  private readonly calleeSaved: CalleeSaved | undefined;
  private revision = 0;

  constructor(
    private readonly machine: Machine,
    private readonly control: ControlUnit,
  ) {
    this.calleeSaved = machine.checks.call.find((check) => check instanceof CalleeSaved);
    this.clear(WorkArea.quietCallees);
    this.clear(WorkArea.quietStates);
    this.run = new QuietCallCode(machine, this.checksums).built;
  }

  /** After the control unit has made a call: later ones to that function may be quiet. */
  learnFromCall(wave: Wave): void {
    const hasEnteredSubroutine = wave.calls.at(-1)?.callee !== wave.pc;
    if (hasEnteredSubroutine) return;
    const checksum = this.calleeSaved?.completeChecksumOf(wave.pc);
    this.dropStaleCallees();
    wave.setScalar(Field.mayCallQuietly, 1);
    if (this.calleeSaved && !checksum) return;
    if (this.list(WorkArea.quietCallees, entryOfCallee(wave.pc), wave.pc) && checksum)
      this.checksums.set(entryOfCallee(wave.pc), checksum);
  }

  /** After it has made a jump or a return. */
  learnFromJump(wave: Wave): void {
    const { id, scoreboard } = this.machine.paths.stateOf(wave);
    if (!scoreboard.some(({ event }) => isOwedAtReturn(event)))
      this.list(WorkArea.quietStates, id & (QUIET_ENTRIES - 1), id);
  }

  /** Must come before translated code runs, since a function that has been seen to write more has outgrown its checksum. */
  dropStaleCallees(): void {
    if (!this.calleeSaved || this.calleeSaved.revision === this.revision) return;
    this.revision = this.calleeSaved.revision;
    this.clear(WorkArea.quietCallees);
  }

  /** Shows the checks each quiet call that has not returned, with the registers that it was made with. */
  reveal(wave: Wave, endings: readonly (readonly Site[])[]): void {
    const depth = wave.scalar(Field.quietCalls);
    if (depth === 0) return;
    const present = BORROWED.map((register) => wave.scalar(register));
    for (const shadow of POINTER_SHADOWS) wave.setScalar(shadow, 0);
    for (let level = 0; level < depth; level++) {
      const saved = (word: number): number => wave.scalar(QUIET_CALLS + level * QuietCall.words + word);
      for (const [index, register] of RECORDED.entries()) wave.setScalar(register, saved(QuietCall.registers + index));
      wave.pc = saved(QuietCall.callee);
      this.control.enter(wave, endings[saved(QuietCall.site)][0], saved(QuietCall.checksum));
    }
    for (const [index, register] of BORROWED.entries()) wave.setScalar(register, present[index]);
    wave.setScalar(Field.quietCalls, 0);
  }

  /** Tells whether the entry changed. */
  private list(list: number, entry: number, value: number): boolean {
    const { words } = this.machine.heap;
    const index = ((this.machine.workArea + list) >>> 2) + entry;
    const isNew = words[index] !== value;
    words[index] = value;
    return isNew;
  }

  private clear(list: number): void {
    this.machine.heap.fill(this.machine.workArea + list, 4 * QUIET_ENTRIES, UNLISTED);
  }
}
