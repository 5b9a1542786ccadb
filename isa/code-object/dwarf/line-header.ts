// The header of a line table: section 6.2.4 of DWARF 5.
import { unsupported } from "../../errors.js";
import type { ByteReader } from "../byte-reader.js";
import { constantOf, type Encoding, type FormValue, type RawUnit, readForm, textOf } from "./forms.js";
import type { DebugSections } from "./sections.js";

export interface LineHeader {
  readonly addressStep: number;
  readonly lineBase: number;
  readonly lineRange: number;
  readonly opcodeBase: number;
  /** For each standard opcode, from 1. */
  readonly operandCounts: Uint8Array;
  /** Paths, by the numbers that rows and inlined calls give. */
  readonly files: readonly (string | undefined)[];
  /** Reads one more entry of `files` from the program. Version 5 has no way to add one. */
  defineFile?(): void;
}

type Files = Pick<LineHeader, "files" | "defineFile">;

const CONTENT_PATH = 1;
const CONTENT_DIRECTORY = 2;

/** Leaves the unit's reader at its program. `workingDirectory` is the compiler's, which version 5 repeats here. */
export function readLineHeader(unit: RawUnit, sections: DebugSections, workingDirectory = ""): LineHeader {
  const { reader, version, offsetSize } = unit;
  const [addressSize] = version >= 5 ? reader.take(2) : [8];
  const programOffset = reader.unsigned(offsetSize) + reader.offset;
  const addressStep = reader.u8();
  const operations = version >= 4 ? reader.u8() : 1;
  if (operations > 1) throw unsupported(`${reader.what} is for instructions of ${operations} operations`);
  reader.skip(1); // default_is_stmt
  const lineBase = reader.i8();
  const lineRange = reader.u8();
  if (lineRange === 0) throw reader.corrupt("its line range is 0");
  const opcodeBase = reader.u8();
  const operandCounts = reader.take(opcodeBase - 1);
  const files =
    version >= 5
      ? describedFiles(reader, { version, offsetSize, addressSize }, sections)
      : listedFiles(reader, workingDirectory);
  reader.offset = programOffset;
  return { addressStep, lineBase, lineRange, opcodeBase, operandCounts, ...files };
}

/** Before version 5, files count from 1. */
function listedFiles(reader: ByteReader, workingDirectory: string): Files {
  const directories = [workingDirectory];
  for (let name = reader.cString(); name !== ""; name = reader.cString()) {
    directories.push(joinPath(workingDirectory, name));
  }
  const files: (string | undefined)[] = [undefined];
  const addFile = (name: string): void => {
    files.push(joinPath(directories[reader.uleb()], name));
    reader.uleb(); // its time
    reader.uleb(); // its size
  };
  for (let name = reader.cString(); name !== ""; name = reader.cString()) addFile(name);
  return { files, defineFile: () => addFile(reader.cString()) };
}

function describedFiles(reader: ByteReader, encoding: Encoding, sections: DebugSections): Files {
  // A name that lies in a supplementary file is unknown.
  const pathOf = (entry: Map<number, FormValue>, directory?: string): string | undefined => {
    const name = textOf(entry.get(CONTENT_PATH), sections);
    return name === undefined ? undefined : joinPath(directory, name);
  };
  const [first, ...others] = describedEntries(reader, encoding);
  const workingDirectory = first && pathOf(first);
  const directories = [workingDirectory, ...others.map((entry) => pathOf(entry, workingDirectory))];
  const files = describedEntries(reader, encoding).map((entry) =>
    pathOf(entry, directories[constantOf(entry.get(CONTENT_DIRECTORY)) ?? 0]),
  );
  return { files };
}

function describedEntries(reader: ByteReader, encoding: Encoding): Map<number, FormValue>[] {
  const format = Array.from({ length: reader.u8() }, () => ({ content: reader.uleb(), form: reader.uleb() }));
  const count = reader.uleb();
  if (count > reader.bytes.length - reader.offset) throw reader.corrupt(`it cannot hold ${count} paths`);
  return Array.from(
    { length: count },
    () => new Map(format.map(({ content, form }) => [content, readForm(reader, form, encoding)])),
  );
}

/** The paths are those of the machine that compiled the code, which may have run Windows. */
function joinPath(directory: string | undefined, name: string): string {
  const isAbsolute = /^([a-z]:)?[/\\]/i.test(name);
  const path = isAbsolute || !directory ? name : `${directory.replace(/\/$/, "")}/${name}`;
  return path.replace(/^(\.\/)+/, "");
}
