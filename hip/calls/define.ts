import type { Triple } from "../../emulator/state/dispatch.js";
import type { Context } from "../context.js";
import type { Call } from "../host.js";
import { longAt } from "../host-memory.js";

const REGISTERS = 6;

/** Takes a call's arguments in turn, as the System V ABI for x86-64 places them. */
class Cursor {
  private register = 0;
  private stackWord = REGISTERS;

  constructor(readonly words: DataView) {}

  /** The offset of the next argument. One that does not fit in the registers that are left goes whole on the stack. */
  take(bytes: number): number {
    const count = Math.ceil(bytes / 8);
    const inRegisters = count <= 2 && this.register + count <= REGISTERS;
    const first = inRegisters ? this.register : this.stackWord;
    if (inRegisters) this.register += count;
    else this.stackWord += count;
    return 8 * first;
  }
}

export type Parameter<Value> = (cursor: Cursor) => Value;

/** Also a handle. */
export const pointer: Parameter<number> = (cursor) => longAt(cursor.words, cursor.take(8));
export const size = pointer;
/** Also an enum. */
export const int: Parameter<number> = (cursor) => cursor.words.getInt32(cursor.take(4), true);
export const unsigned: Parameter<number> = (cursor) => cursor.words.getUint32(cursor.take(4), true);
export const u64: Parameter<bigint> = (cursor) => cursor.words.getBigUint64(cursor.take(8), true);

/** A struct that is passed by value, and holds no floats. */
export const struct =
  (bytes: number): Parameter<DataView> =>
  (cursor) =>
    new DataView(cursor.words.buffer, cursor.words.byteOffset + cursor.take(bytes), bytes);

export const tripleAt = (view: DataView, offset: number): Triple => [
  view.getUint32(offset, true),
  view.getUint32(offset + 4, true),
  view.getUint32(offset + 8, true),
];
export const dim3: Parameter<Triple> = (cursor) => tripleAt(cursor.words, cursor.take(12));
/** The same as three arguments. */
export const threeUnsigned: Parameter<Triple> = (cursor) => [unsigned(cursor), unsigned(cursor), unsigned(cursor)];

type ValuesOf<Parameters> = {
  [Index in keyof Parameters]: Parameters[Index] extends Parameter<infer Value> ? Value : never;
};

export function argumentsOf<const Parameters extends readonly Parameter<unknown>[]>(
  { words }: Call,
  parameters: Parameters,
): ValuesOf<Parameters> {
  const cursor = new Cursor(words);
  return parameters.map((parameter) => parameter(cursor)) as ValuesOf<Parameters>;
}

/** What some arguments of a call describe. It may fail as the call would. */
export type Plan<Made> = (context: Context) => Made | Promise<Made>;

/** A run of parameters that several functions share, taken as one. */
export function planned<const Parameters extends readonly Parameter<unknown>[], Made>(
  parameters: Parameters,
  make: (context: Context, ...values: ValuesOf<Parameters>) => Made | Promise<Made>,
): Parameter<Plan<Made>> {
  return (cursor) => {
    const values = parameters.map((parameter) => parameter(cursor)) as ValuesOf<Parameters>;
    return (context) => make(context, ...values);
  };
}

/** A function of HIP. */
export interface Definition {
  /** Whether it gives a `hipError_t`, which `hipGetLastError` then remembers. */
  readonly givesStatus: boolean;
  run(context: Context): unknown;
}

/** By name. A name with the suffix `_spt` has the definition of the one without. */
export type Definitions = Readonly<Record<string, Definition>>;

/** It returns `hipSuccess`, unless it throws a `HipError`. A bad pointer to host memory gives `hipErrorInvalidValue`. */
export function hipFunction<const Parameters extends readonly Parameter<unknown>[]>(
  parameters: Parameters,
  run: (context: Context, ...values: ValuesOf<Parameters>) => unknown,
): Definition {
  return { givesStatus: true, run: (context) => run(context, ...argumentsOf(context.call, parameters)) };
}

/** It returns what `run` gives, and leaves the last error alone. */
export function plainFunction<const Parameters extends readonly Parameter<unknown>[]>(
  parameters: Parameters,
  run: (context: Context, ...values: ValuesOf<Parameters>) => number | Promise<number>,
): Definition {
  return { ...hipFunction(parameters, run), givesStatus: false };
}
