import type { FrameRole } from "../../../isa/rules/stack.js";
import type { Run } from "../../state/runs.js";

/** A function that has not returned. Offsets are in bytes for each lane. */
export interface Frame {
  /** The stack pointer at the call that this function is making, if it is in one. */
  stackAtCall: number | undefined;
  /** The stack pointer before each of its dynamic allocations. The lowest is where they start. */
  allocationsStart: number;
  /** Whether it has addressed its frame with s33, after which s32 points at what lies beyond the frame. */
  hasFramePointer: boolean;
  /** The stack pointer at its own call, and the caller's `Field.storeTop`. */
  readonly start: number;
  readonly callerTop: number;
}

export interface StackAccess extends FrameRole {
  readonly frame: Frame;
  readonly run: Run;
  /** Whether it reached below the function's frame from the stack or frame pointer. */
  readonly isBelowFrame: boolean;
  /** For a store: the live one that it replaced, and the store that did so. */
  readonly victim?: { readonly store: StackAccess; readonly overwrittenBy: Run };
}

/** A wave's frames, and the last store to each byte of its scratch. */
export class StackHistory {
  private readonly frames: Frame[] = [];
  private readonly words = new Map<number, (StackAccess | undefined)[]>();

  constructor() {
    this.enter(0, 0);
  }

  get current(): Frame {
    return this.frames[this.frames.length - 1];
  }

  enter(start: number, callerTop: number): void {
    const allocationsStart = Number.POSITIVE_INFINITY;
    this.frames.push({ stackAtCall: undefined, allocationsStart, hasFramePointer: false, start, callerTop });
  }

  /** Gives the caller's `Field.storeTop`. */
  leave(): number {
    const { callerTop } = this.current;
    this.frames.pop();
    this.current.stackAtCall = undefined;
    return callerTop;
  }

  /** The last stores to the four bytes of the word that holds a heap address. The caller updates them. */
  storesAt(host: number): (StackAccess | undefined)[] {
    const known = this.words.get(host >>> 2);
    if (known) return known;
    const stores = new Array<StackAccess | undefined>(4);
    this.words.set(host >>> 2, stores);
    return stores;
  }
}
