import { alignUp, ByteReader } from "../code-object/byte-reader.js";
import type { Member } from "./member.js";

export const ARCHIVE_MAGIC = "!<arch>\n";
export const THIN_ARCHIVE_MAGIC = "!<thin>\n";

const NAME_BYTES = 16;
/** The date, owner, group and mode. */
const ATTRIBUTE_BYTES = 32;
const SIZE_BYTES = 10;
const HEADER_END = "`\n";
const LONG_NAMES = "//";
const SYMBOL_INDEX = /^(\/|\/SYM64\/|__\.SYMDEF.*)$/;

/** The files of an `ar` archive, in the GNU or the BSD format. */
export function archiveMembers(bytes: Uint8Array, fileName: string): Member[] {
  const reader = new ByteReader(bytes, `${fileName}: the archive`, ARCHIVE_MAGIC.length);
  const members: Member[] = [];
  let longNames = "";
  while (!reader.atEnd) {
    const start = reader.offset;
    let name = reader.text(NAME_BYTES).trimEnd();
    reader.skip(ATTRIBUTE_BYTES);
    const size = reader.text(SIZE_BYTES).trimEnd();
    if (reader.text(HEADER_END.length) !== HEADER_END || !/^\d+$/.test(size)) {
      throw reader.corrupt(`there is no member's header at offset ${start}`);
    }
    const contents = new ByteReader(reader.take(Number(size)), reader.what);
    reader.offset = alignUp(reader.offset, 2);

    if (name === LONG_NAMES) {
      // One character for each byte, since members name their place in it by offset.
      longNames = Buffer.from(contents.bytes).toString("latin1");
      continue;
    }
    if (/^#1\/\d+$/.test(name)) {
      name = contents.text(Number(name.slice("#1/".length))).split("\0", 1)[0];
    } else if (/^\/\d+$/.test(name)) {
      const offset = Number(name.slice(1));
      name = Buffer.from(longNames.slice(offset, longNames.indexOf("\n", offset)), "latin1").toString();
    }
    if (SYMBOL_INDEX.test(name)) continue;
    members.push({ name: name.replace(/\/$/, ""), bytes: contents.bytes.subarray(contents.offset) });
  }
  return members;
}
