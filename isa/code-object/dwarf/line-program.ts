// The state machine that makes the rows of a line table: section 6.2.5 of DWARF 5.
import type { ByteReader } from "../byte-reader.js";
import type { LineHeader } from "./line-header.js";

export interface LineRow {
  address: number;
  file: number;
  line: number;
  column: number;
}

/** Rows for a run of instructions, in order of address. Each holds up to the next. */
export interface LineSequence {
  readonly address: number;
  readonly size: number;
  readonly rows: readonly LineRow[];
  readonly files: LineHeader["files"];
}

const STANDARD = {
  extended: 0,
  copy: 1,
  advancePc: 2,
  advanceLine: 3,
  setFile: 4,
  setColumn: 5,
  constAddPc: 8,
  fixedAdvancePc: 9,
} as const;
const EXTENDED = { endSequence: 1, setAddress: 2, defineFile: 3 } as const;
const LAST_OPCODE = 255;

const firstRow = (): LineRow => ({ address: 0, file: 1, line: 1, column: 0 });

export function* lineSequences(reader: ByteReader, header: LineHeader): Generator<LineSequence> {
  let state = firstRow();
  let rows: LineRow[] = [];
  while (!reader.atEnd) {
    const opcode = reader.u8();
    if (opcode !== STANDARD.extended) {
      if (step(opcode, state, reader, header)) rows.push({ ...state });
      continue;
    }
    const length = reader.uleb();
    if (length === 0) continue;
    const extended = reader.u8();
    if (extended === EXTENDED.setAddress) state.address = reader.unsigned(length - 1);
    else if (extended === EXTENDED.defineFile && header.defineFile) header.defineFile();
    else reader.skip(length - 1);
    if (extended !== EXTENDED.endSequence) continue;
    if (rows.length > 0)
      yield { address: rows[0].address, size: state.address - rows[0].address, rows, files: header.files };
    state = firstRow();
    rows = [];
  }
}

const addressAdvance = (special: number, { opcodeBase, lineRange, addressStep }: LineHeader): number =>
  Math.floor((special - opcodeBase) / lineRange) * addressStep;

/** Carries out a standard or special opcode, and says whether it adds a row. */
function step(opcode: number, state: LineRow, reader: ByteReader, header: LineHeader): boolean {
  const { opcodeBase, lineBase, lineRange, addressStep } = header;
  if (opcode >= opcodeBase) {
    state.address += addressAdvance(opcode, header);
    state.line += lineBase + ((opcode - opcodeBase) % lineRange);
    return true;
  }
  switch (opcode) {
    case STANDARD.advancePc:
      state.address += reader.uleb() * addressStep;
      break;
    case STANDARD.advanceLine:
      state.line += reader.sleb();
      break;
    case STANDARD.setFile:
      state.file = reader.uleb();
      break;
    case STANDARD.setColumn:
      state.column = reader.uleb();
      break;
    case STANDARD.constAddPc:
      state.address += addressAdvance(LAST_OPCODE, header);
      break;
    case STANDARD.fixedAdvancePc:
      state.address += reader.u16();
      break;
    default:
      for (let count = header.operandCounts[opcode - 1]; count > 0; count--) reader.uleb();
  }
  return opcode === STANDARD.copy;
}
