import { unsupported } from "../../errors.js";
import type { Instruction } from "../../instruction.js";
import { constant, type Expr, OPS, vector } from "../expr.js";
import { fieldU, packHalves } from "../logic.js";
import { registerOf } from "../operands.js";
import { LOADED_VECTOR, type LoweringContext, type Operation, type Write } from "../operation.js";
import { type Addressing, DWORD, dwordsIn, isCoherent, loads, sequence, stores } from "./addressing.js";
import { type BufferFormat, formatInDescriptor, formatInInstruction } from "./buffer-formats.js";
import { decodeComponent, encodeComponent, narrowTo16, one, widenFrom16 } from "./components.js";
import type { Descriptor } from "./descriptor.js";
import { type Half, readData, writeHalf, writeResult } from "./registers.js";
import { ldsSlots } from "./transfers.js";

// `buffer_*_format_*` and `tbuffer_*`: one element, converted between its format in memory and channels in registers.

const { or, shl } = OPS;

export interface FormattedTransfer {
  readonly kind: "load" | "store";
  readonly channels: number;
  /** For d16 forms, which pack two channels into a register: the half that the first is in. */
  readonly half?: Half;
}

const FORMATTED = /^(load|store)(?:_format)?(_d16(?:_hi)?)?(?:_format)?_(x|xy|xyz|xyzw)$/;
const HALVES: Readonly<Record<string, Half>> = { _d16: "low", _d16_hi: "high" };

export function formattedTransfer(action: string): FormattedTransfer | undefined {
  const match = FORMATTED.exec(action);
  if (!match) return undefined;
  return { kind: match[1] === "load" ? "load" : "store", channels: match[3].length, half: HALVES[match[2]] };
}

const SELECT_ONE = 1;
const SELECT_FIRST_COMPONENT = 4;

/** An element's format, and which component or constant each channel is. */
interface Element extends BufferFormat {
  readonly selects: readonly number[];
}

/** No access to an unbound resource is in range, so any format serves. */
const UNBOUND: BufferFormat = { widths: [32], number: "uint" };

function elementOf(descriptor: Descriptor, instruction: Instruction, { target }: LoweringContext): Element {
  const isTyped = instruction.format === "mtbuf";
  if (!isTyped && !descriptor.isBound) return { ...UNBOUND, selects: descriptor.channelSelects };
  const code = isTyped ? (instruction.modifiers.format ?? 0) : descriptor.format;
  const format = (isTyped ? formatInInstruction : formatInDescriptor)(code, target);
  if (!format) throw unsupported(`${instruction.mnemonic} is not implemented for buffer format ${code}`);
  const identity = sequence(4, (channel) => (channel < format.widths.length ? SELECT_FIRST_COMPONENT + channel : 0));
  return { ...format, selects: isTyped ? identity : descriptor.channelSelects };
}

const bitsBefore = ({ widths }: Element, component: number): number =>
  widths.slice(0, component).reduce((sum, width) => sum + width, 0);

function loadedChannel(element: Element, channel: number): Expr {
  const { widths, number, selects } = element;
  const component = selects[channel] - SELECT_FIRST_COMPONENT;
  if (component < 0 || component >= widths.length) return selects[channel] === SELECT_ONE ? one(number) : constant(0);
  const position = bitsBefore(element, component);
  return decodeComponent(vector(LOADED_VECTOR + (position >> 5)), position % 32, widths[component], number);
}

function channelWrites(
  { channels, half }: FormattedTransfer,
  element: Element,
  instruction: Instruction,
  context: LoweringContext,
): Write[] {
  const values = sequence(channels, (channel) => loadedChannel(element, channel));
  if (!half) return writeResult(instruction, values);
  const halves = values.map((value) => narrowTo16(value, element.widths[0], element.number));
  const pairs = sequence(channels >> 1, (index) => packHalves(halves[2 * index], halves[2 * index + 1]));
  const last = registerOf(instruction, "dst") + pairs.length;
  const odd = channels % 2 ? [writeHalf(last, half, halves[channels - 1], context)] : [];
  return [...writeResult(instruction, pairs), ...odd];
}

function channelValues({ channels, half }: FormattedTransfer, element: Element, instruction: Instruction): Expr[] {
  if (!half) return readData(instruction, "data0", channels);
  const words = readData(instruction, "data0", Math.ceil(channels / 2));
  const offsetOf = (channel: number) => (half === "high" || channel % 2 ? 16 : 0);
  return sequence(channels, (channel) =>
    widenFrom16(fieldU(words[channel >> 1], offsetOf(channel), 16), element.number),
  );
}

/** A component that no channel supplies is stored as zero. */
function storedWords(values: readonly Expr[], element: Element, bytes: number): Expr[] {
  const words = sequence(dwordsIn(bytes), () => constant(0));
  element.widths.forEach((width, component) => {
    const value = values[element.selects.indexOf(SELECT_FIRST_COMPONENT + component)] ?? constant(0);
    const position = bitsBefore(element, component);
    words[position >> 5] = or(words[position >> 5], shl(encodeComponent(value, width, element.number), position));
  });
  return words;
}

export function lowerFormatted(
  transfer: FormattedTransfer,
  descriptor: Descriptor,
  { locate }: Addressing,
  instruction: Instruction,
  context: LoweringContext,
): Operation {
  const element = elementOf(descriptor, instruction, context);
  const bytes = bitsBefore(element, element.widths.length) / 8;
  const allOrNothing = { locate };
  const coherent = isCoherent(instruction, transfer.kind);
  if (transfer.kind === "store") {
    const words = storedWords(channelValues(transfer, element, instruction), element, bytes);
    return { writes: [], accesses: stores(allOrNothing, bytes, words, coherent) };
  }
  const accesses = loads(allOrNothing, bytes, LOADED_VECTOR, coherent);
  if (!instruction.modifiers.lds) return { accesses, writes: channelWrites(transfer, element, instruction, context) };
  const intoLds = stores(ldsSlots(DWORD, instruction, context), DWORD, [loadedChannel(element, 0)]);
  return { accesses: [...accesses, ...intoLds], writes: [] };
}
