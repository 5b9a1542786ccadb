// Memory as LLVM IR sees it: separate objects, with bytes that start unset, in which no two work-items may race.
import { assume } from "../operations/operation.js";
import { CONSTANT, FLAT, GLOBAL, LDS, PRIVATE, type Type } from "../program/types.js";

/** An address has its object's number above these bits, so far up that no index leads from one object to another. */
const OFFSET_BITS = 80n;
export const OBJECT_ALIGNMENT = 16;
const SEVERAL = -1;

/** A write, a read, or the name of an atomic operation whose order does not matter. */
export type AccessKind = string;
export const READ: AccessKind = "read";
export const WRITE: AccessKind = "write";

/** What has happened to a byte since the last barrier. */
interface Mark {
  readonly item: number;
  readonly kind: AccessKind;
}

export interface MemoryObject {
  readonly space: number;
  readonly bytes: Uint8Array;
  readonly isSet: Uint8Array;
  readonly isReadOnly: boolean;
  marks: (Mark | undefined)[];
  isFreed: boolean;
  /** The end of the bytes that have been used. */
  extent: number;
}

export interface Access {
  readonly address: bigint;
  /** The pointer's. */
  readonly type: Type;
  readonly size: number;
  readonly alignment: number;
}

export class Memory {
  private readonly objects: MemoryObject[] = [];
  /** The live allocas of each work-item, oldest first. */
  private readonly stacks: MemoryObject[][] = [];
  /** The work-item that is running. */
  item = 0;

  /** With `contents`, all bytes are set. */
  create(space: number, size: number, contents?: Uint8Array, isReadOnly = false): bigint {
    const bytes = contents ?? new Uint8Array(size);
    const isSet = new Uint8Array(size).fill(contents ? 1 : 0);
    const object = { space, bytes, isSet, isReadOnly, marks: [], isFreed: false, extent: 0 };
    if (space === PRIVATE) this.stack.push(object);
    return BigInt(this.objects.push(object)) << OFFSET_BITS;
  }

  private get stack(): MemoryObject[] {
    this.stacks[this.item] ??= [];
    return this.stacks[this.item];
  }

  get stackDepth(): number {
    return this.stack.length;
  }

  freeStackFrom(depth: number): void {
    for (const object of this.stack.splice(depth)) object.isFreed = true;
  }

  /** `mark` is the address of an empty object on the stack. */
  freeStackAbove(mark: bigint): void {
    const [object] = this.locate(mark);
    assume(object.bytes.length === 0 && this.stack.includes(object), "a stack pointer that was never saved");
    this.freeStackFrom(this.stack.indexOf(object) + 1);
  }

  /** An address may lie one past its object's end. */
  locate(address: bigint): [object: MemoryObject, offset: number] {
    const object = this.objects[Number(address >> OFFSET_BITS) - 1];
    const offset = Number(BigInt.asUintN(Number(OFFSET_BITS), address));
    assume(object !== undefined && !object.isFreed && offset <= object.bytes.length, "an address outside every object");
    return [object, offset];
  }

  passBarrier(): void {
    for (const object of this.objects) object.marks = [];
  }

  /** Gives the bytes, with the first lowest. */
  read(access: Access, kind = READ): bigint {
    const [{ bytes, isSet }, offset] = this.touch(access, kind);
    let all = 0n;
    for (let at = offset + access.size - 1; at >= offset; at--) {
      assume(isSet[at] === 1, "a read of unset bytes");
      all = (all << 8n) | BigInt(bytes[at]);
    }
    return all;
  }

  write(access: Access, all: bigint, kind = WRITE): void {
    const [{ bytes, isSet, isReadOnly }, offset] = this.touch(access, kind);
    assume(!isReadOnly, "a write to the input");
    for (let index = 0; index < access.size; index++)
      bytes[offset + index] = Number((all >> BigInt(8 * index)) & 0xffn);
    isSet.fill(1, offset, offset + access.size);
  }

  private touch({ address, type, size, alignment }: Access, kind: AccessKind): [MemoryObject, number] {
    const [object, offset] = this.locate(address);
    const isConstant = type.space === CONSTANT && object.isReadOnly;
    assume(
      type.space === FLAT || type.space === object.space || isConstant,
      "an access through the wrong address space",
    );
    assume(offset + size <= object.bytes.length, "an access past its object's end");
    assume(offset % alignment === 0, "a misaligned access");
    object.extent = Math.max(object.extent, offset + size);
    const isShared = object.space === LDS || (object.space === GLOBAL && !object.isReadOnly);
    for (let at = offset; isShared && at < offset + size; at++) object.marks[at] = this.marked(object.marks[at], kind);
    return [object, offset];
  }

  private marked(mark: Mark | undefined, kind: AccessKind): Mark {
    const { item } = this;
    if (!mark) return { item, kind };
    if (mark.item === item) return mark.kind === kind ? mark : { item, kind: WRITE };
    assume(mark.kind === kind && kind !== WRITE, "a race");
    return { item: SEVERAL, kind };
  }
}
