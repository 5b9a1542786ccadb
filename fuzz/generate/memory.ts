// Statements that use memory. Each stays inside the input or a window, so the oracle seldom has to take one out.
import { atomicLoad, atomicStore, COMBINERS, compareAndSwap, fence, readModifyWrite } from "../operations/atomics.js";
import { ADDRSPACECAST } from "../operations/conversions.js";
import { ADD, AND } from "../operations/integer.js";
import { alloca, load, MEMMOVE, MEMSET, OFFSET, STACK_RESTORE, STACK_SAVE, store } from "../operations/memory.js";
import { SELECT } from "../operations/moves.js";
import { OBJECT_ALIGNMENT } from "../oracle/memory.js";
import { type Operand, type Variable, word } from "../program/program.js";
import { bytesOf, FLAT, I1, I8, I32, integer, isStorable, PRIVATE, pointer, type Type } from "../program/types.js";
import { type Body, WINDOW_BYTES } from "./body.js";
import { convert } from "./convert.js";
import { expression, simpleSource } from "./expressions.js";

/** A load may start at any offset below this. */
const INPUT_OFFSETS = 128;
export const INPUT_BYTES = INPUT_OFFSETS + WINDOW_BYTES;
/** Both the offsets in a window and the sizes of accesses stay below this. */
const HALF_WINDOW = WINDOW_BYTES / 2;
export const TOTALS_BYTES = 16 * COMBINERS.length;

const SCOPES = ["", "agent", "workgroup", "wavefront", "agent-one-as"].map((name) => name && `syncscope("${name}") `);
const ordering = ({ random }: Body, orders: readonly string[]): string => random.pick(SCOPES) + random.pick(orders);
const ANY_ORDER = ["monotonic", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

export const naturalAlignment = (type: Type): number => Math.min(bytesOf(type) & -bytesOf(type), OBJECT_ALIGNMENT);

function someAlignment({ random }: Body, type: Type): number {
  const natural = naturalAlignment(type);
  return random.chance(0.8) ? natural : Math.min(natural, random.pick([1, 2, 4]));
}

/** An address that is aligned, and less than `range` bytes after `base`. */
function placeIn(body: Body, base: Operand, range: number, alignment: number, index: () => Operand): Operand {
  const fixed = word(body.random.below(range) & -alignment);
  if (body.random.chance(0.3)) return body.apply(OFFSET, base, fixed);
  if (body.random.chance(0.5)) return body.apply(OFFSET, base, body.apply(AND, index(), word(range - alignment)));
  const moved = body.apply(OFFSET, base, body.apply(AND, index(), word((range / 2 - 1) & -alignment)));
  return body.apply(OFFSET, moved, word(body.random.below(range / 2) & -alignment));
}

const placeInWindow = (body: Body, alignment: number, window = body.random.pick(body.windows)): Operand =>
  placeIn(body, window, HALF_WINDOW, alignment, () => simpleSource(body)(I32));

/** Random bits would often be a NaN, so floats come from integers. */
const loadedAs = (type: Type): Type => (isStorable(type) ? integer(type.bits, type.length) : I8);

export function readInput(body: Body, type: Type, index: Operand): Operand {
  const loaded = loadedAs(type);
  const alignment = someAlignment(body, loaded);
  const address = body.apply(
    OFFSET,
    body.random.pick(body.inputs),
    body.apply(AND, index, word(INPUT_OFFSETS - alignment)),
  );
  return convert(body, body.compute(load(alignment), loaded, address), type);
}

function accessedType({ random, style }: Body): Type {
  return random.pick([I8, ...style.types.map(loadedAs).filter((type) => bytesOf(type) <= HALF_WINDOW)]);
}

/** So that the value reaches the result. */
export function keep(body: Body, value: Operand): void {
  const target = body.random.pick(body.varying);
  const converted = convert(body, value, target.type);
  const isAdded = target.type.kind === "integer" && body.random.chance(0.5);
  body.assign(target, isAdded ? body.apply(ADD, target, converted) : converted);
}

export function readWindow(body: Body, window?: Variable): void {
  const type = accessedType(body);
  const alignment = someAlignment(body, type);
  keep(body, body.compute(load(alignment), type, placeInWindow(body, alignment, window)));
}

export function writeWindow(body: Body, window?: Variable): void {
  const type = accessedType(body);
  const alignment = someAlignment(body, type);
  body.execute(store(alignment), [placeInWindow(body, alignment, window), expression(body, type)]);
}

export function fillWindow(body: Body, window: Operand): void {
  const size = word(WINDOW_BYTES);
  if (body.random.chance(0.5)) body.execute(MEMSET, [window, expression(body, I8, false, 0), size]);
  else body.execute(MEMMOVE, [window, body.random.pick(body.inputs), size]);
}

export function moveBytes(body: Body): void {
  const { random } = body;
  const size = random.chance(0.7)
    ? word(random.between(1, HALF_WINDOW))
    : body.apply(AND, simpleSource(body)(I32), word(7));
  if (random.chance(0.5)) body.execute(MEMSET, [placeInWindow(body, 1), expression(body, I8), size]);
  else body.execute(MEMMOVE, [placeInWindow(body, 1), placeInWindow(body, 1), size]);
}

export function addStackWindow(body: Body): void {
  const window = body.compute(alloca(body.random.pick([16, 16, 64, 256])), pointer(PRIVATE), word(WINDOW_BYTES));
  fillWindow(body, window);
  body.windows.push(window);
}

/** The window either takes the place of another, or is given back at once. */
export function allocateWhileRunning(body: Body): void {
  const { random } = body;
  const replaced = body.windows.find(({ type }) => type.space === PRIVATE);
  const mark = replaced && random.chance(0.6) ? undefined : body.compute(STACK_SAVE, pointer(PRIVATE));
  const extra = body.apply(AND, simpleSource(body)(I32), word(random.pick([7, 48, 60])));
  const size = random.chance(0.8) ? body.apply(ADD, extra, word(WINDOW_BYTES)) : word(WINDOW_BYTES);
  const window = body.compute(alloca(random.pick([16, 16, 32, 128])), pointer(PRIVATE), size);
  fillWindow(body, window);
  writeWindow(body, window);
  readWindow(body, window);
  if (mark) body.execute(STACK_RESTORE, [mark]);
  else if (replaced) body.assign(replaced, window);
}

export function asFlat(body: Body, window: Variable): Variable {
  return window.type.space === FLAT ? window : body.compute(ADDRSPACECAST, pointer(FLAT), window);
}

/** Lets a flat pointer lead to different kinds of memory in different lanes. */
export function redirectFlatWindow(body: Body): void {
  const target = body.windows.find(({ type }) => type.space === FLAT);
  if (!target) return;
  const other = asFlat(body, body.random.pick(body.windows));
  body.assign(target, body.compute(SELECT, target.type, simpleSource(body)(I1), other, target));
}

export function atomicInWindow(body: Body): void {
  const { random } = body;
  const type = integer(random.pick([8, 16, 32, 32, 64]));
  const address = placeInWindow(body, bytesOf(type));
  const value = (): Operand => expression(body, type);
  const readsOld = [
    () => body.compute(atomicLoad(ordering(body, ["monotonic", "acquire", "seq_cst"])), type, address),
    () => body.compute(readModifyWrite(random.pick(COMBINERS), ordering(body, ANY_ORDER)), type, address, value()),
    () => body.compute(compareAndSwap(ordering(body, ANY_ORDER)), type, address, value(), value()),
  ];
  if (random.chance(0.8)) keep(body, random.pick(readsOld)());
  else body.execute(atomicStore(ordering(body, ["monotonic", "release", "seq_cst"])), [address, value()]);
}

/** With one address for the whole wave, LLVM combines the lanes' values first. */
export function addToTotal(body: Body): void {
  const { random } = body;
  const [which, size] = [random.below(COMBINERS.length), random.pick([4, 4, 8])];
  const address = body.apply(OFFSET, random.pick(body.totals), word(16 * which + (size === 8 ? 8 : 0)));
  const operation = readModifyWrite(COMBINERS[which], random.pick(SCOPES.slice(0, 3)) + random.pick(ANY_ORDER), true);
  body.execute(operation, [address, simpleSource(body)(integer(8 * size))]);
}

export function addFence(body: Body): void {
  body.execute(fence(ordering(body, ["acquire", "release", "acq_rel", "seq_cst"])), []);
}
