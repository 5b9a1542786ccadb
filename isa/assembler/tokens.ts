import { WavesanError } from "../errors.js";

/** A mistake within one line. The assembler adds the file, the line and a caret. */
export class LineError extends WavesanError {
  constructor(
    message: string,
    /** Counted from 1. */
    readonly column: number,
  ) {
    super("input", message);
  }
}

/** A "name" may start with a digit if it is no number, as `1f` and `2D_ARRAY` do. `'a'` is an "integer". */
export type TokenKind = "name" | "integer" | "float" | "string" | "punctuation" | "end";

export interface Token {
  readonly kind: TokenKind;
  /** As written: a string keeps its quotes. */
  readonly text: string;
  /** Counted from 1. */
  readonly column: number;
}

const HEX_FLOAT = /0x[\da-f]*\.?[\da-f]*p[+-]?\d+/;
const DECIMAL_FLOAT = /(?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+/;
const WHOLE_NUMBER = /(?:0x[\da-f]+|0b[01]+|\d[\da-f]*h|\d+)u?l{0,2}/;
const CHARACTER = /'(?:\\.|[^\\])'/;
const END_OF_WORD = "(?![\\w$])";

/** Tried in order. A comment ends the line. */
const PATTERNS: readonly (readonly [TokenKind, string])[] = [
  ["end", "$|;|//"],
  ["float", `(?:${HEX_FLOAT.source}|${DECIMAL_FLOAT.source})${END_OF_WORD}`],
  ["integer", `${WHOLE_NUMBER.source}${END_OF_WORD}|${CHARACTER.source}`],
  ["name", "[\\w.$][\\w.$?]*"],
  ["string", '"[^"\\\\]*(?:\\\\.[^"\\\\]*)*"'],
  ["punctuation", "::|<<|>>|<=|>=|<>|==|!=|&&|\\|\\||[^]"],
];
const NEXT_TOKEN = new RegExp(`\\s*(?:${PATTERNS.map(([, pattern]) => `(${pattern})`).join("|")})`, "iy");

/** Splits one line. The last token is always of kind "end". */
function tokenize(line: string): Token[] {
  const tokens: Token[] = [];
  NEXT_TOKEN.lastIndex = 0;
  for (;;) {
    const match = NEXT_TOKEN.exec(line) as RegExpExecArray;
    let group = 1;
    while (match[group] === undefined) group++;
    const kind = PATTERNS[group - 1][0];
    if (kind === "end") {
      tokens.push({ kind, text: "", column: match.index + 1 });
      return tokens;
    }
    const text = match[group];
    tokens.push({ kind, text, column: NEXT_TOKEN.lastIndex - text.length + 1 });
  }
}

/** A cursor over the tokens of one line. */
export class Tokens {
  /** The index of the next token. Save it and set it again to backtrack. */
  position = 0;
  private readonly tokens: readonly Token[];

  constructor(readonly line: string) {
    this.tokens = tokenize(line);
  }

  get atEnd(): boolean {
    return this.peek().kind === "end";
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== "end") this.position++;
    return token;
  }

  /** Takes the next token if it is `text`. */
  accept(text: string): boolean {
    if (this.peek().text !== text) return false;
    this.next();
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.expected(`'${text}'`);
  }

  expectEnd(): void {
    if (!this.atEnd) throw this.error(`unexpected '${this.peek().text}'`);
  }

  /** Takes a symbol's name, which may be quoted. */
  name(): string {
    const { kind } = this.peek();
    if (kind !== "name" && kind !== "string") throw this.expected("a name");
    return kind === "name" ? this.next().text : this.string();
  }

  /** Takes a name that ends the line, where LLVM prints it without quotes, whatever is in it. */
  bareName(): string {
    return this.peek().kind === "string" || this.atEnd ? this.name() : this.rest().trim();
  }

  string(): string {
    return new TextDecoder().decode(this.stringBytes());
  }

  stringBytes(): Uint8Array {
    if (this.peek().kind !== "string") throw this.expected("a string in double quotes");
    return quotedBytes(this.next());
  }

  /** Takes all that is left, as text without any comment. */
  rest(): string {
    const start = this.peek().column;
    this.position = this.tokens.length - 1;
    return this.line.slice(start - 1, this.peek().column - 1);
  }

  error(message: string, token: Token = this.peek()): LineError {
    return new LineError(message, token.column);
  }

  expected(what: string): LineError {
    return this.error(`expected ${what}, found ${this.atEnd ? "the end of the line" : `'${this.peek().text}'`}`);
  }
}

const ESCAPES: Readonly<Record<string, string | undefined>> = {
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  '"': '"',
  "'": "'",
  "\\": "\\",
};

/** The bytes that a string or a character stands for. */
function quotedBytes({ text, column }: Token): Uint8Array {
  const bytes = Buffer.from(text.slice(1, -1)).toString("latin1");
  const unescaped = bytes.replace(/\\(?:[xX]([\da-fA-F]+)|([0-7]{1,3})|(.))/g, (sequence, hex, octal, letter) => {
    if (hex) return String.fromCharCode(Number.parseInt(hex.slice(-2), 16));
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8));
    const character = ESCAPES[letter];
    if (character === undefined) throw new LineError(`unknown escape ${sequence}`, column);
    return character;
  });
  return Buffer.from(unescaped, "latin1");
}

/** The value of an "integer" token, which is never negative and may need more than 64 bits. */
export function integerValue(token: Token): bigint {
  if (token.text.startsWith("'")) return BigInt(quotedBytes(token)[0]);
  const digits = token.text.replace(/u?l*$/i, "");
  if (/h$/i.test(digits)) return BigInt(`0x${digits.slice(0, -1)}`);
  if (!/^0\d/.test(digits)) return BigInt(digits);
  if (/[89]/.test(digits)) throw new LineError(`${digits} starts with 0, but is not octal`, token.column);
  return BigInt(`0o${digits}`);
}

/** The value of a "float" token. */
export function floatValue({ text }: Token): number {
  const hex = /^0x([\da-f]*)\.?([\da-f]*)p(.*)$/i.exec(text);
  if (!hex) return Number(text);
  const [, whole, fraction, exponent] = hex;
  return (Number(`0x0${whole}${fraction}`) / 16 ** fraction.length) * 2 ** Number(exponent);
}
