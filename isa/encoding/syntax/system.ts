// hwreg() and sendmsg().
import type { Row } from "../rows.js";
import type { Names } from "../table.js";
import type { Reader } from "./reader.js";
import type { ImmediateSyntax } from "./syntax.js";

/** Reads a name of `names`, or a number up to `max`. Names that are the same after `normalize` count as one. */
function nameOrNumber(
  reader: Reader,
  what: string,
  names: Names,
  max: number,
  normalize = (name: string) => name,
): number {
  const { text } = reader.tokens.peek();
  const wanted = normalize(text.toUpperCase());
  const found = Object.entries(names).find(([, name]) => name && normalize(name) === wanted);
  if (!found && /^(?:HW_REG|MSG|GS_OP|SYSMSG_OP)_/.test(text) && !reader.scope.lookUp({ kind: "symbol", name: text })) {
    throw reader.tokens.error(`${reader.scope.target.name} has no ${what} ${text}`);
  }
  if (!found) return reader.integer(`the ${what}`, 0, max);
  reader.tokens.next();
  return Number(found[0]);
}

const REGISTER_MASK = 63;
const OFFSET_SHIFT = 6;
const SIZE_SHIFT = 11;
const REGISTER_BITS = 32;

/** Older versions of LLVM print gfx12's names without WAVE_, and a few others differently. */
const plainRegisterName = (name: string): string =>
  name
    .replace("_WAVE_", "_")
    .replace("SCRATCH_BASE", "FLAT_SCR")
    .replace(/HW_ID$/, "HW_ID1")
    .replace(/CYCLES_LO$/, "CYCLES");

function parseRegisterBits(reader: Reader, { table }: Row): number {
  const parts = { id: 0, offset: 0, size: REGISTER_BITS };
  const parsers = {
    id: () => nameOrNumber(reader, "hardware register", table.hardwareRegisters, REGISTER_MASK, plainRegisterName),
    offset: () => reader.integer("the first bit", 0, REGISTER_BITS - 1),
    size: () => reader.integer("the number of bits", 1, REGISTER_BITS),
  };
  const { tokens } = reader;
  if (tokens.accept("{")) {
    const keys = ["id", "offset", "size"] as const;
    do {
      const key = keys[reader.name(keys)];
      tokens.expect(":");
      parts[key] = parsers[key]();
    } while (tokens.accept(","));
    tokens.expect("}");
  } else {
    parts.id = parsers.id();
    if (tokens.accept(",")) {
      parts.offset = parsers.offset();
      tokens.expect(",");
      parts.size = parsers.size();
    }
    tokens.expect(")");
  }
  return parts.id | (parts.offset << OFFSET_SHIFT) | ((parts.size - 1) << SIZE_SHIFT);
}

export const hwreg: ImmediateSyntax = {
  print(value, { table }) {
    const id = value & REGISTER_MASK;
    const offset = (value >> OFFSET_SHIFT) % REGISTER_BITS;
    const size = (value >> SIZE_SHIFT) + 1;
    const bits = offset === 0 && size === REGISTER_BITS ? "" : `, ${offset}, ${size}`;
    return `hwreg(${table.hardwareRegisters[id] ?? id}${bits})`;
  },
  parse: (reader, row) =>
    reader.acceptCall("hwreg") || reader.word() === "{"
      ? parseRegisterBits(reader, row)
      : reader.bits16("the register"),
};

const GS_OPERATIONS = { 1: "GS_OP_CUT", 2: "GS_OP_EMIT", 3: "GS_OP_EMIT_CUT" };

/** The messages that take an operation. gfx11 has none. */
const OPERATIONS: Readonly<Record<string, Names | undefined>> = {
  MSG_GS: GS_OPERATIONS,
  MSG_GS_DONE: { 0: "GS_OP_NOP", ...GS_OPERATIONS },
  MSG_SYSMSG: { 1: "SYSMSG_OP_ECC_ERR_INTERRUPT", 2: "SYSMSG_OP_REG_RD", 4: "SYSMSG_OP_TTRACE_PC" },
};
const MESSAGES_WITH_OPERATIONS: Names = { 2: "MSG_GS", 15: "MSG_SYSMSG" };

const OPERATION = { shift: 4, max: 7 };
const STREAM = { shift: 8, max: 3 };

const hasOperations = ({ target }: Row): boolean => target.hasMessageOperations;
const messageMask = (row: Row): number => (hasOperations(row) ? 0xf : 0xff);
const messagesOf = (row: Row): Names => ({
  ...(hasOperations(row) && MESSAGES_WITH_OPERATIONS),
  ...row.table.messages,
});
const message = (id: number, operation: number, stream: number): number =>
  id | (operation << OPERATION.shift) | (stream << STREAM.shift);

export const sendmsg: ImmediateSyntax = {
  print(value, row) {
    const id = value & messageMask(row);
    const [operation, stream] = [OPERATION, STREAM].map(({ shift, max }) =>
      hasOperations(row) ? (value >> shift) & max : 0,
    );
    const name = messagesOf(row)[id];
    const operations = OPERATIONS[name ?? ""];
    const operationName = operations?.[operation];
    if (name && !operations && operation === 0 && stream === 0) return `sendmsg(${name})`;
    if (operationName?.startsWith("GS_") && operation !== 0) return `sendmsg(${name}, ${operationName}, ${stream})`;
    if (operationName && stream === 0) return `sendmsg(${name}, ${operationName})`;
    return message(id, operation, stream) === value ? `sendmsg(${id}, ${operation}, ${stream})` : `${value}`;
  },
  parse(reader, row) {
    if (!reader.acceptCall("sendmsg")) return reader.bits16("the message");
    const { tokens } = reader;
    const names = messagesOf(row);
    const id = nameOrNumber(reader, "message", names, messageMask(row));
    const operations = OPERATIONS[names[id] ?? ""] ?? {};
    const operation = tokens.accept(",") ? nameOrNumber(reader, "operation", operations, OPERATION.max) : 0;
    const stream = tokens.accept(",") ? reader.integer("the stream", 0, STREAM.max) : 0;
    tokens.expect(")");
    return message(id, operation, stream);
  },
};
