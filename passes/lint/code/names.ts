import { R_AMDGPU } from "../../../isa/code-object/elf-constants.js";
import type { CodeObject, CodeSymbol, Relocation } from "../../../isa/code-object/types.js";
import type { SymbolReference } from "../../ir/instruction.js";

const reference = (name: string, relocation: string): SymbolReference => ({ name, relocation, offset: 0 });

/** Names the functions of a code object, and finds those that its literals and GOT slots stand for. */
export class FunctionNames {
  /** Grows as calls show subroutines that have no symbol of their own. */
  readonly functions: CodeSymbol[] = [];
  readonly #byAddress = new Map<number, CodeSymbol>();
  readonly #taken = new Set<string>();
  readonly #relocations: ReadonlyMap<number, Relocation>;

  constructor(private readonly code: CodeObject) {
    this.#relocations = new Map(code.relocations.map((relocation) => [relocation.address, relocation]));
    for (const symbol of code.functions) this.#add(symbol);
  }

  /** Static functions of different source files may share a name. */
  #add(symbol: CodeSymbol): CodeSymbol {
    const name = this.#taken.has(symbol.name) ? `${symbol.name}@0x${symbol.address.toString(16)}` : symbol.name;
    const added = { ...symbol, name };
    this.#taken.add(name);
    this.#byAddress.set(symbol.address, added);
    this.functions.push(added);
    return added;
  }

  at(address: number): string | undefined {
    return this.#byAddress.get(address)?.name;
  }

  /** The function that a call to an address enters. One in the middle of another runs at most to that one's end. */
  entered(address: number): string | undefined {
    const known = this.at(address);
    const section = this.code.sections.find((each) => each.address <= address && address < each.address + each.size);
    if (known !== undefined || !section?.executable) return known;
    const outer = this.code.functionAt(address) ?? section;
    const label = this.code.symbols.find((symbol) => symbol.address === address)?.name;
    const name = label ?? `${outer.name}+0x${(address - outer.address).toString(16)}`;
    return this.#add({ name, address, size: outer.address + outer.size - address, kind: "function", isLocal: true })
      .name;
  }

  /** The function whose address a relocation puts in a literal, or in the GOT slot that the literal leads to. */
  inLiteral(address: number): SymbolReference | undefined {
    const relocation = this.#relocations.get(address);
    if (!relocation) return undefined;
    const name = this.at(relocation.symbolAddress ?? -1) ?? relocation.symbol;
    if (relocation.type === R_AMDGPU.ABS32_LO) return reference(name, "abs32@lo");
    return relocation.type === R_AMDGPU.GOTPCREL32_LO ? reference(name, "gotpcrel32@lo") : undefined;
  }

  inSlot(address: number): SymbolReference | undefined {
    const relocation = this.#relocations.get(address);
    const name = relocation && this.at((relocation.symbolAddress ?? 0) + relocation.addend);
    return name === undefined ? undefined : reference(name, "gotpcrel32@lo");
  }

  /** Whether a field is still to be filled in with the address of something outside the object. */
  isUnresolved(address: number): boolean {
    const relocation = this.#relocations.get(address);
    return relocation !== undefined && relocation.symbolAddress === undefined;
  }
}
