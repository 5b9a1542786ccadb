import type { SymbolReference } from "../ir/instruction.js";

// A relocation such as `rel32@lo` measures from the literal that it fills, but the sum starts from the address that
// `s_getpc_b64` gave. Assembly makes up the difference with an addend, which changes when code comes between the two.

/** Where the literal lies in a scalar instruction. */
export const LITERAL_OFFSET = 4;

export const isPcRelative = ({ relocation }: SymbolReference): boolean => !relocation.startsWith("abs");
