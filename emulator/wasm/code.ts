import { Bytes } from "./bytes.js";
import { SHUFFLE, Type, V128 } from "./opcodes.js";

/** The index of a parameter or a local variable. */
export type Local = number;

/** What a branch can name: a block's end or a loop's start. */
export interface Label {
  readonly depth: number;
}

export interface Signature {
  readonly params: readonly Type[];
  readonly result?: Type;
}

const Structure = { block: 0x02, loop: 0x03, if: 0x04, else: 0x05, end: 0x0b, br: 0x0c, brIf: 0x0d, noResult: 0x40 };
const Variable = { get: 0x20, set: 0x21, tee: 0x22, getGlobal: 0x23 };
const Constant = { i32: 0x41, i64: 0x42, f64: 0x44 };
const CALL = 0x10;
const CALL_INDIRECT = 0x11;

/** The body of one function, written as the stack machine runs it. Methods chain. */
export class Code {
  private readonly body = new Bytes();
  private readonly localTypes: Type[] = [];
  private readonly released = new Map<Type, Local[]>();
  private depth = 0;

  constructor(readonly signature: Signature) {}

  /** A local whose old value, if it is one that was released, must not be relied on. */
  local(type: Type): Local {
    return this.released.get(type)?.pop() ?? this.signature.params.length + this.localTypes.push(type) - 1;
  }

  /** Lets a local be used again. V8's compilers slow down with the number of locals. */
  release(local: Local): void {
    const type = this.localTypes[local - this.signature.params.length];
    const free = this.released.get(type);
    if (free) free.push(local);
    else this.released.set(type, [local]);
  }

  get(local: Local): this {
    this.body.prefixed(Variable.get, local);
    return this;
  }

  set(local: Local): this {
    this.body.prefixed(Variable.set, local);
    return this;
  }

  tee(local: Local): this {
    this.body.prefixed(Variable.tee, local);
    return this;
  }

  /** Pushes the address that the module was built with. */
  base(): this {
    this.body.prefixed(Variable.getGlobal, 0);
    return this;
  }

  /** Pops the top of the stack into a new local. */
  keep(type: Type): Local {
    const local = this.local(type);
    this.set(local);
    return local;
  }

  i32(value: number): this {
    this.body.byte(Constant.i32).signed(value);
    return this;
  }

  /** A 32-bit value, sign-extended. */
  i64(value: number): this {
    this.body.byte(Constant.i64).signed(value);
    return this;
  }

  f64(value: number): this {
    this.body.byte(Constant.f64).bytes(new Uint8Array(Float64Array.of(value).buffer));
    return this;
  }

  /** A vector of sixteen bytes. */
  v128(bytes: readonly number[]): this {
    this.op(V128.const).body.bytes(bytes);
    return this;
  }

  op(opcode: number): this {
    if (opcode > 0xff) this.body.prefixed(opcode >> 16, opcode & 0xffff);
    else this.body.byte(opcode);
    return this;
  }

  /** A load or a store. Only atomics must state their alignment, as a power of two. */
  memory(opcode: number, offset = 0, alignment = 0): this {
    this.op(opcode).body.prefixed(alignment, offset);
    return this;
  }

  /** The lane, or the memory, that the instruction before it works on. */
  lane(index: number): this {
    this.body.byte(index);
    return this;
  }

  /** Picks four words from two vectors, whose words are numbered 0 to 7. */
  shuffle(...words: [number, number, number, number]): this {
    this.op(SHUFFLE);
    for (const word of words) for (let byte = 0; byte < 4; byte++) this.body.byte(4 * word + byte);
    return this;
  }

  block(write: (end: Label) => void, result?: Type): this {
    return this.nest(Structure.block, result, write);
  }

  loop(write: (start: Label) => void): this {
    return this.nest(Structure.loop, undefined, write);
  }

  /** Pops the condition. */
  if(whenTrue: () => void, whenFalse?: () => void, result?: Type): this {
    return this.nest(Structure.if, result, () => {
      whenTrue();
      if (whenFalse) this.body.byte(Structure.else);
      whenFalse?.();
    });
  }

  br(label: Label): this {
    this.body.prefixed(Structure.br, this.depth - label.depth);
    return this;
  }

  brIf(label: Label): this {
    this.body.prefixed(Structure.brIf, this.depth - label.depth);
    return this;
  }

  call(index: number): this {
    this.body.prefixed(CALL, index);
    return this;
  }

  /** Pops an index into the module's table. */
  callIndirect(typeIndex: number): this {
    this.body.prefixed(CALL_INDIRECT, typeIndex).byte(0);
    return this;
  }

  encode(): Uint8Array {
    const bytes = new Bytes().unsigned(this.localTypes.length);
    for (const type of this.localTypes) bytes.byte(1).byte(type);
    return bytes.bytes(this.body.written).byte(Structure.end).written;
  }

  private nest(opcode: number, result: Type | undefined, write: (label: Label) => void): this {
    this.body.byte(opcode).byte(result ?? Structure.noResult);
    write({ depth: ++this.depth });
    this.depth--;
    this.body.byte(Structure.end);
    return this;
  }
}

export const signature = (params: readonly Type[], result: Type = Type.i32): Signature => ({ params, result });
