import type { Site } from "../../code/site.js";
import { CONDITION, Field } from "../../state/layout.js";
import { WaveCode } from "../../state/wave-code.js";
import { type Label, type Local, signature } from "../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../wasm/module.js";
import { I32, Op, Type } from "../../wasm/opcodes.js";
import type { LastingMachine } from "../machine.js";
import { Fuser } from "./fuser.js";
import { LateCalls } from "./late-calls.js";
import type { LiveRegisters } from "./live-registers.js";
import type { AccessFunctions } from "./memory/access-functions.js";
import type { PathTable } from "./path-table.js";
import { RunEmitter } from "./run-emitter.js";
import { SiteTranslator } from "./site-translator.js";
import type { Tables } from "./tables.js";
import type { Exit, Trace } from "./trace.js";

/**
 * A translated trace takes a wave. After an exit it returns 0, or the `Stop` of its ending, with the wave's PC, fuel and
 * path state brought up to date. Otherwise it returns another `Stop` and a position, and those three are still as they
 * were at the trace's start.
 */
export const TRACE_SIGNATURE = signature([Type.i32]);

/**
 * Why a wave left translated code. The path state is not in the table, a guard failed, or a check of an instruction did.
 * The others are the kinds of ending.
 */
export const Stop = { unknownPath: 1, guard: 2, instruction: 3, barrier: 4, end: 5, jump: 6, call: 7 } as const;
export const isEnding = (stop: number): boolean => stop >= Stop.barrier;
export const POSITION_SHIFT = 3;

export interface TranslationOptions {
  readonly functions: AccessFunctions;
  readonly tables: Tables;
  readonly pathTable: PathTable | undefined;
  /** By position. Without it, all registers count as live. */
  readonly live: readonly LiveRegisters[] | undefined;
  readonly handsOverMemory: boolean;
}

export function translate(machine: LastingMachine, trace: Trace, options: TranslationOptions): Callable {
  const module = new ModuleBuilder(machine.heap.memory);
  const code = new WaveCode(TRACE_SIGNATURE, machine.waveSize);
  code.block((stop) => {
    code.loop((top) => new TraceEmitter(machine, trace, options, module, code, { stop, top }).emit());
    code.i32(0);
  }, Type.i32);
  return options.tables.build(module, code, `trace 0x${trace.sites[0].address.toString(16)}`);
}

class TraceEmitter {
  private pathRow: Local | undefined;

  constructor(
    private readonly machine: LastingMachine,
    private readonly trace: Trace,
    private readonly options: TranslationOptions,
    private readonly module: ModuleBuilder,
    private readonly code: WaveCode,
    private readonly labels: { readonly stop: Label; readonly top: Label },
  ) {}

  emit(): void {
    const { machine, code, module, trace } = this;
    const { functions, tables, pathTable, live, handsOverMemory } = this.options;
    this.pathRow = pathTable?.emitLookup(code, (pushCondition) => this.stopIf(Stop.unknownPath, 0, pushCondition));
    const context = { machine, code, module, tables, late: new LateCalls(machine, code, module, tables) };
    const runs = new RunEmitter(context);
    const stopBefore = (start: number, pushCondition: () => void): void =>
      this.stopIf(Stop.guard, start, pushCondition);
    const fuser = new Fuser(machine.waveSize, live, (run, start) =>
      runs.emit(run, (pushCondition) => stopBefore(start, pushCondition)),
    );
    let position = 0;
    const handOverIf = (pushCondition: () => void): void => this.stopIf(Stop.instruction, position, pushCondition);
    const sitesAhead = (): readonly Site[] => trace.sites.slice(position);
    const translator = new SiteTranslator({ ...context, fuser, functions, sitesAhead, handOverIf, stopBefore });

    let nextExit = 0;
    for (const site of trace.sites) {
      fuser.startInstruction(position);
      if (handsOverMemory && site.steps.accesses.length > 0) {
        fuser.flush();
        handOverIf(() => code.i32(1));
        return;
      }
      translator.translate(site);
      position++;
      for (; trace.exits[nextExit]?.length === position; nextExit++) {
        fuser.flush();
        this.emitExit(trace.exits[nextExit], nextExit);
      }
    }
  }

  private stopIf(reason: number, position: number, pushCondition: () => void): void {
    this.code.i32((position << POSITION_SHIFT) | reason);
    pushCondition();
    this.code.brIf(this.labels.stop).op(Op.drop);
  }

  private emitExit({ length, target, whenTaken, ending }: Exit, index: number): void {
    const { code, pathRow } = this;
    const leave = (): void => {
      code.setScalar(Field.fuel, () => code.scalar(Field.fuel).i32(length).op(I32.sub));
      if (pathRow !== undefined) this.options.pathTable?.emitExit(code, pathRow, index);
      if (ending) code.setScalar(Field.ending, () => code.i32(ending.sites[0].address));
      if (!ending && target === this.trace.sites[0].address)
        code.scalar(Field.fuel).i32(0).op(I32.gtS).brIf(this.labels.top);
      else code.setScalar(Field.pc, () => code.i32(target));
      code.i32(ending ? Stop[ending.kind] : 0).op(Op.return);
    };
    if (whenTaken === undefined) {
      leave();
      return;
    }
    code.scalar(CONDITION);
    if (!whenTaken) code.op(I32.eqz);
    code.if(leave);
  }
}
