// `.amd_kernel_code_t` blocks. Their values may use symbols from further down, so they are encoded at the end.
import { writeField } from "../../code-object/descriptor-fields.js";
import { HEADER_BYTES, HEADER_FIELDS, type HeaderFieldName } from "../../code-object/kernel-header.js";
import { badInput } from "../../errors.js";
import type { Assembly, Directive } from "../assembly.js";
import { type Expression, evaluate, whyUnknown } from "../expression.js";
import { type Section, writeInteger } from "../sections.js";
import { atPlace, errorAt, firstWord, type Place, type SourceLine, startOf } from "../source-lines.js";
import { isaVersion } from "../target-id.js";
import { Tokens } from "../tokens.js";

export const HEADER_END = ".end_amd_kernel_code_t";

interface Setting {
  readonly name: HeaderFieldName;
  readonly expression: Expression;
  readonly place: Place;
}

export interface HeaderBlock {
  readonly section: Section;
  readonly offset: number;
  readonly lines: SourceLine[];
  readonly settings: Setting[];
}

const isField = (name: string): name is HeaderFieldName => Object.hasOwn(HEADER_FIELDS, name);

function readSetting(line: SourceLine, assembly: Assembly): Setting[] {
  const tokens = new Tokens(line.text);
  if (tokens.atEnd) return [];
  const start = tokens.peek();
  const name = tokens.name();
  if (!isField(name)) throw tokens.error(`expected a field of amd_kernel_code_t or ${HEADER_END}`, start);
  tokens.expect("=");
  const place = { line, column: tokens.peek().column };
  const expression = assembly.expression(tokens);
  tokens.expectEnd();
  return [{ name, expression, place }];
}

export const readHeader: Directive = (_, assembly) => {
  const section = assembly.sections.current;
  const block: HeaderBlock = { section, offset: section.size, lines: [], settings: [] };
  assembly.headers.push(block);
  section.fill(HEADER_BYTES);
  for (let next = assembly.expander.nextLine(); next; next = assembly.expander.nextLine()) {
    const line = next;
    if (firstWord(line) === HEADER_END) return;
    block.lines.push(line);
    block.settings.push(...atPlace(startOf(line), () => readSetting(line, assembly)));
  }
  throw badInput(`this block has no ${HEADER_END}`);
};

/** What LLVM gives the fields that a block leaves out. Alignments and the wave size are exponents. */
function defaultsFor({ targetId: { target }, options }: Assembly): Partial<Record<HeaderFieldName, number>> {
  const [major, minor, stepping] = isaVersion(target);
  const waveSize = options.waveSize ?? target.defaultWaveSize;
  return {
    amd_code_version_major: 1,
    amd_code_version_minor: 2,
    amd_machine_kind: 1,
    amd_machine_version_major: major,
    amd_machine_version_minor: minor,
    amd_machine_version_stepping: stepping,
    kernel_code_entry_byte_offset: HEADER_BYTES,
    enable_wgp_mode: Number(target.hasWorkGroupProcessors),
    enable_mem_ordered: Number(target.hasMemoryOrderedBit),
    enable_fwd_progress: Number(target.hasForwardProgressBit),
    enable_wavefront_size32: Number(waveSize === 32),
    kernarg_segment_alignment: 4,
    group_segment_alignment: 4,
    private_segment_alignment: 4,
    wavefront_size: Math.log2(waveSize),
    call_convention: -1,
  };
}

/** Writes a header into its section. As in LLVM, bits that do not fit their field are dropped. */
export function encodeHeader({ section, offset, settings }: HeaderBlock, assembly: Assembly): void {
  const header = section.bytes.subarray(offset, offset + HEADER_BYTES);
  const write = (name: HeaderFieldName, value: bigint): void => {
    const field = HEADER_FIELDS[name];
    if (field.width > 32) writeInteger(header, field.byte, field.width / 8, value);
    else writeField(header, field, Number(BigInt.asUintN(32, value)));
  };
  for (const [name, value] of Object.entries(defaultsFor(assembly))) write(name as HeaderFieldName, BigInt(value));
  for (const { name, expression, place } of settings) {
    const value = atPlace(place, () => evaluate(expression, assembly.symbols));
    if (value === undefined)
      throw errorAt(place, `expected a constant, but ${whyUnknown(expression, assembly.symbols)}`);
    write(name, value);
  }
}
