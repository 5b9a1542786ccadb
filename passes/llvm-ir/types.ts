import { alignUp } from "../../isa/code-object/byte-reader.js";
import { badInput, limitReached } from "../../isa/errors.js";
import { Cursor } from "./cursor.js";
import type { IrModule } from "./module.js";
import { unquoteName } from "./text.js";

// LLVM's types, laid out as its data layout for AMD GPUs has them.

interface Layout {
  /** The bytes that a value takes in an array, padding included. */
  readonly size: number;
  readonly alignment: number;
}

export interface Member {
  readonly type: IrType;
  readonly offset: number;
}

export type IrType = Layout &
  (
    | { readonly kind: "integer"; readonly bits: number }
    | { readonly kind: "float"; readonly name: string }
    | { readonly kind: "pointer"; readonly addressSpace: number }
    | { readonly kind: "array" | "vector"; readonly element: IrType; readonly count: number }
    | { readonly kind: "struct"; readonly members: readonly Member[] }
  );

export const ADDRESS_SPACE = { flat: 0, global: 1, region: 2, local: 3, constant: 4, private: 5 } as const;

const FLOAT_BYTES: ReadonlyMap<string, number> = new Map([
  ["half", 2],
  ["bfloat", 2],
  ["float", 4],
  ["double", 8],
]);
/** By address space. */
const POINTER_BYTES = [8, 8, 4, 4, 8, 4, 4, 32, 16, 32];
const LARGEST_INTEGER_ALIGNMENT = 8;
const LARGEST_TYPE = 2 ** 32;

const powerOfTwoAbove = (bytes: number): number => 2 ** Math.ceil(Math.log2(Math.max(bytes, 1)));

function structOf(types: readonly IrType[], isPacked: boolean): IrType {
  let end = 0;
  const members = types.map((type) => {
    const offset = isPacked ? end : alignUp(end, type.alignment);
    end = offset + type.size;
    return { type, offset };
  });
  const alignment = isPacked ? 1 : types.reduce((most, type) => Math.max(most, type.alignment), 1);
  return { kind: "struct", members, size: alignUp(end, alignment), alignment };
}

export class TypeReader {
  private readonly named = new Map<string, IrType>();

  constructor(private readonly ir: IrModule) {}

  read(cursor: Cursor): IrType {
    const token = cursor.next();
    if (token === "[" || token === "<") return cursor.nested(() => this.readSequence(cursor, token === "<"));
    if (token === "{" || token === "<{") {
      const types = cursor.list(token === "{" ? "}" : "}>", () => this.read(cursor));
      return structOf(types, token === "<{");
    }
    if (token.startsWith("%")) return cursor.nested(() => this.readNamed(unquoteName(token.slice(1)), cursor.depth));
    if (token === "ptr") return this.readPointer(cursor);
    const floatBytes = FLOAT_BYTES.get(token);
    if (floatBytes) return { kind: "float", name: token, size: floatBytes, alignment: floatBytes };
    if (!/^i[1-9]\d{0,3}$/.test(token)) throw badInput(`the type ${token.slice(0, 40)} is not known`);
    const bits = Number(token.slice(1));
    const alignment = Math.min(powerOfTwoAbove(bits / 8), LARGEST_INTEGER_ALIGNMENT);
    return { kind: "integer", bits, size: alignUp(Math.ceil(bits / 8), alignment), alignment };
  }

  private readSequence(cursor: Cursor, isVector: boolean): IrType {
    const count = cursor.count();
    cursor.expect("x");
    const element = this.read(cursor);
    cursor.expect(isVector ? ">" : "]");
    if (count * element.size > LARGEST_TYPE) throw limitReached(`a type is larger than ${LARGEST_TYPE} bytes`);
    if (!isVector) return { kind: "array", element, count, size: count * element.size, alignment: element.alignment };
    const size = powerOfTwoAbove(count * (element.kind === "integer" ? element.bits / 8 : element.size));
    return { kind: "vector", element, count, size, alignment: size };
  }

  private readPointer(cursor: Cursor): IrType {
    let addressSpace = 0;
    if (cursor.accept("addrspace")) {
      cursor.expect("(");
      addressSpace = cursor.count();
      cursor.expect(")");
    }
    const size = POINTER_BYTES[addressSpace] ?? POINTER_BYTES[0];
    return { kind: "pointer", addressSpace, size, alignment: size };
  }

  private readNamed(name: string, depth: number): IrType {
    const text = this.ir.types.get(name);
    if (text === undefined) throw badInput(`the type %${name} is not defined`);
    const type = this.named.get(name) ?? this.read(new Cursor(text, depth));
    this.named.set(name, type);
    return type;
  }
}
