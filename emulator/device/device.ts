import { setImmediate as nextTick } from "node:timers/promises";
import type { CodeObject } from "../../isa/code-object/types.js";
import type { InstructionSet } from "../../isa/encoding/instruction-set.js";
import type { Finding } from "../../isa/finding.js";
import { followsUnsetBits } from "../code/kernel-code.js";
import { NO_RESULTS } from "../code/launch-parameters.js";
import { SCRATCH_SYMBOL_VALUES } from "../code/scratch-descriptor.js";
import type { EngineKind } from "../engines/index.js";
import { addressOfExtent, type Extent, type Region, wholeOf } from "../memory/address-space.js";
import { Memory } from "../memory/memory.js";
import type { FirstState } from "../memory/undo-log.js";
import type { Dispatch } from "../state/dispatch.js";
import { Core } from "./core.js";
import { Launch } from "./launch.js";
import { LoadedCode } from "./loaded-code.js";
import type { Settings } from "./options.js";
import { RuntimeRegions } from "./runtime-regions.js";
import { Board } from "./threads/board.js";
import type { Crew } from "./threads/crew.js";

/** How often the event loop gets a turn, for progress and Ctrl-C. */
const YIELD_MILLISECONDS = 100;
const IMAGE_NAME = "the code object";

/** An emulated GPU. Its memory, its code and its threads last until it is closed. It runs one launch at a time. */
export class Device {
  readonly memory = Memory.open();
  readonly core: Core;
  readonly board = Board.create();
  private readonly codes: LoadedCode[] = [];
  readonly runtime = new RuntimeRegions(this.memory);
  private crew: Crew | undefined;
  private launches = 0;
  private lastYield = performance.now();

  constructor(
    readonly settings: Settings,
    engine: EngineKind,
  ) {
    this.core = new Core(this.memory, settings, engine);
  }

  /** Those of all launches, with one for each rule and instruction. */
  get findings(): Finding[] {
    return this.codes.flatMap(({ findings }) => findings);
  }

  /** Whether the event loop is due for a turn. */
  get isDueToYield(): boolean {
    return performance.now() - this.lastYield >= YIELD_MILLISECONDS;
  }

  /** `index` is that of a region which the caller has claimed. */
  load(object: CodeObject, instructionSet: InstructionSet, index?: number): LoadedCode {
    const { imageSize } = object;
    const image =
      index === undefined
        ? this.memory.allocate(IMAGE_NAME, "image", imageSize)
        : this.memory.allocateAt(index, IMAGE_NAME, "image", imageSize);
    object.loadInto(this.memory.bytesOf(wholeOf(image)), image.address, SCRATCH_SYMBOL_VALUES);
    const code = new LoadedCode(object, instructionSet, image, this.core);
    this.codes.push(code);
    return code;
  }

  /** Its image is the caller's to free. */
  unload(code: LoadedCode): void {
    this.codes.splice(this.codes.indexOf(code), 1);
    this.core.freeSlots(0);
  }

  allocate(name: string, size: number): Region {
    return this.memory.allocate(name, "buffer", size);
  }

  /** For a buffer that nothing has written yet. Unset bytes read as zero, and are followed only if a rule needs that. */
  initialize(buffer: Region, { isUnset, write }: FirstState): void {
    this.memory.initialize(buffer, { isUnset: isUnset && followsUnsetBits({ rules: this.settings.checks }), write });
  }

  /** As `initialize`, for single bits. */
  markUnset(extent: Extent, unset: Uint8Array): void {
    if (followsUnsetBits({ rules: this.settings.checks })) this.memory.markUnset(extent, unset);
  }

  /** Puts a launch's arguments in the place of the last one's. */
  prepare(code: LoadedCode, dispatch: Dispatch, extentOf: (name: string) => Extent, results = NO_RESULTS): Launch {
    const number = this.launches++;
    const regions = this.runtime.write(number, dispatch, code.image, (name) => addressOfExtent(extentOf(name)));
    return new Launch(this, code, { number, dispatch, ...regions, results, extentOf });
  }

  /** The worker threads, which start when they are first needed, and keep the settings that they then get. */
  async callCrew(settings: Settings): Promise<Crew> {
    this.crew ??= new (await import("./threads/crew.js")).Crew(this.memory, settings, this.board);
    return this.crew;
  }

  async yield(): Promise<void> {
    await nextTick();
    this.lastYield = performance.now();
  }

  /** Views of its memory must not be used afterwards. */
  close(): void {
    this.stopThreads();
    this.memory.close();
  }

  stopThreads(): void {
    this.crew?.dismiss();
    this.crew = undefined;
  }
}
