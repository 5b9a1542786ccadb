import { Bytes } from "./bytes.js";
import type { Code, Signature } from "./code.js";
import { Type } from "./opcodes.js";
import { compileWebAssembly } from "./v8-flags.js";

/** A function of JavaScript or of another module. */
export type Callable = (...args: number[]) => number;

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const Section = { custom: 0, type: 1, import: 2, function: 3, export: 7, code: 10 };
const Kind = { function: 0, table: 1, memory: 2, global: 3 };
const IMMUTABLE = 0;
const FUNCTION_TYPE = 0x60;
const FUNCTION_REFERENCE = 0x70;
const SHARED_LIMITS = 3;
const MOST_PAGES = 65536;
const FUNCTION_NAMES = 1;

const nameOf = (text: string): Uint8Array => Buffer.from(text);

/**
 * A module of one function, which imports a shared memory and whatever that function calls. V8 compiles the same bytes
 * only once in a process, so a module whose own addresses count from an imported base serves all threads.
 */
export class ModuleBuilder {
  private readonly types: Signature[] = [];
  private readonly imports = new Map<Callable, { index: number; type: number }>();

  constructor(
    private readonly memory?: WebAssembly.Memory,
    private table?: WebAssembly.Table,
  ) {}

  typeIndex(signature: Signature): number {
    return this.types.push(signature) - 1;
  }

  /** A table for `Code.callIndirect`, which starts empty. */
  ownTable(): WebAssembly.Table {
    this.table ??= new WebAssembly.Table({ element: "anyfunc", initial: 0 });
    return this.table;
  }

  /** The index by which the function calls `callee`. */
  import(callee: Callable, signature: Signature): number {
    const known = this.imports.get(callee) ?? { index: this.imports.size, type: this.typeIndex(signature) };
    this.imports.set(callee, known);
    return known.index;
  }

  /** `name` is what profilers show. */
  encode(code: Code, name = "main"): Uint8Array<ArrayBuffer> {
    const mainType = this.typeIndex(code.signature);
    const module = new Bytes().bytes(HEADER);
    const section = (id: number, content: Bytes): Bytes => module.byte(id).sized(content.written);
    section(Section.type, this.encodeTypes());
    section(Section.import, this.encodeImports());
    section(Section.function, new Bytes().byte(1).unsigned(mainType));
    section(Section.export, new Bytes().byte(1).sized(nameOf(name)).byte(Kind.function).unsigned(this.imports.size));
    section(Section.code, new Bytes().byte(1).sized(code.encode()));
    const names = new Bytes().byte(1).unsigned(this.imports.size).sized(nameOf(name));
    return section(Section.custom, new Bytes().sized(nameOf("name")).byte(FUNCTION_NAMES).sized(names.written)).written;
  }

  /** `base` is what `Code.base` pushes. */
  build(code: Code, name = "main", base = 0): Callable {
    const functions = Object.fromEntries([...this.imports].map(([callee, { index }]) => [index, callee]));
    const env = { ...functions, memory: this.memory, table: this.table, base: base | 0 } as WebAssembly.ModuleImports;
    return new WebAssembly.Instance(compileWebAssembly(this.encode(code, name)), { env }).exports[name] as Callable;
  }

  private encodeTypes(): Bytes {
    const bytes = new Bytes().unsigned(this.types.length);
    for (const { params, result } of this.types)
      bytes
        .byte(FUNCTION_TYPE)
        .sized(params)
        .sized(result ? [result] : []);
    return bytes;
  }

  private encodeImports(): Bytes {
    const bytes = new Bytes().unsigned(this.imports.size + 1 + (this.memory ? 1 : 0) + (this.table ? 1 : 0));
    const entry = (name: string, kind: number): Bytes => bytes.sized(nameOf("env")).sized(nameOf(name)).byte(kind);
    for (const { index, type } of this.imports.values()) entry(String(index), Kind.function).unsigned(type);
    entry("base", Kind.global).byte(Type.i32).byte(IMMUTABLE);
    if (this.memory) entry("memory", Kind.memory).byte(SHARED_LIMITS).unsigned(0).unsigned(MOST_PAGES);
    if (this.table) entry("table", Kind.table).byte(FUNCTION_REFERENCE).byte(0).unsigned(0);
    return bytes;
  }
}
