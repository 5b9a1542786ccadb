// Turns a metadata block into MessagePack, as LLVM does: keys sorted, and each value in its shortest form.
import { Packr } from "msgpackr/pack";
import { isPair, isScalar, parseDocument, type Scalar, visit } from "yaml";
import type { MetadataBlock } from "./assembly.js";
import { integerIn } from "./integer-text.js";
import { errorAt } from "./source-lines.js";

/** LLVM tags a string that would otherwise be read as something else. */
const STRING_TAG = { tag: "!str", resolve: (text: string): string => text };
/** These hold text, even if it looks like a number. */
const TEXT_KEYS = [".name", ".symbol", ".type_name"];
/** PAL writes a register as `0x2e12 (COMPUTE_PGM_RSRC1)`. */
const REGISTER_KEY = /^(0x[\da-f]+|\d+) \(\w+\)$/i;
const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
/** msgpackr's code for it, which only its main entry point names. */
const FLOAT32_ALWAYS = 1;
const MAX_LEVELS = 64;

export function packMetadata({ lines, opening }: MetadataBlock): Uint8Array {
  // YAML forbids tabs in indentation, but editors put them there.
  const texts = lines.map(({ text }) => (/^\s*(---|\.\.\.)\s*$/.test(text) ? "" : text.replaceAll("\t", "        ")));
  const document = parseDocument(texts.join("\n"), { schema: "failsafe", uniqueKeys: false, customTags: [STRING_TAG] });
  const [error] = document.errors;
  if (error) {
    const { line, col } = error.linePos?.[0] ?? { line: 1, col: 1 };
    const message = `the metadata is not valid YAML: ${error.message.split(" at line")[0]}`;
    throw errorAt({ line: lines[Math.min(line, lines.length) - 1], column: col }, message);
  }
  let contents: unknown;
  try {
    visit(document, {
      Scalar(role, scalar, path) {
        const parent = path.at(-1);
        const key = role === "value" && isPair(parent) && isScalar(parent.key) ? String(parent.key.value) : "";
        if (!scalar.tag && !TEXT_KEYS.includes(key)) scalar.value = guessedValue(scalar, key);
      },
    });
    contents = normalize(document.toJS({ mapAsMap: true }) ?? new Map(), 0);
  } catch (cause) {
    throw errorAt(opening, `the metadata is not valid YAML: ${(cause as Error).message}`);
  }
  if (!(contents instanceof Map)) throw errorAt(opening, "the metadata must be a map of keys to values");
  return new Packr({ useRecords: false, useFloat32: FLOAT32_ALWAYS }).pack(contents);
}

/** LLVM does not follow YAML's types: quotes change nothing, `True` and `null` are text, and nothing is an empty list. */
function guessedValue({ value, type }: Scalar, key: string): unknown {
  const text = String(value ?? "");
  if (text === "" && type === "PLAIN") return [];
  // LLVM refuses `True` for a key of its own, so its meaning is free to take.
  const word = key.startsWith(".") ? text.toLowerCase() : text;
  if (word === "true" || word === "false") return word === "true";
  return integerIn(text) ?? (DECIMAL.test(text) ? Number(text) : text);
}

function normalize(value: unknown, level: number): unknown {
  if (level > MAX_LEVELS) throw new Error(`it nests over ${MAX_LEVELS} levels deep`);
  if (typeof value === "bigint") return value >= -(2n ** 31n) && value < 2n ** 32n ? Number(value) : value;
  if (Array.isArray(value)) return value.map((item) => normalize(item, level + 1));
  if (!(value instanceof Map)) return value;
  const entries = [...value].map(([key, item]): [number | string, unknown] => [
    normalizeKey(key),
    normalize(item, level + 1),
  ]);
  return new Map(entries.sort(([a], [b]) => compareKeys(a, b)));
}

function normalizeKey(key: unknown): number | string {
  const register = typeof key === "bigint" ? key : REGISTER_KEY.exec(String(key))?.[1];
  return register === undefined ? String(key) : Number(register);
}

function compareKeys(a: number | string, b: number | string): number {
  if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
  return a < b ? -1 : Number(a > b);
}
