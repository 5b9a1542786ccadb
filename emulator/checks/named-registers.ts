import type { RegisterFile } from "../../isa/registers.js";
import type { Site } from "../program/site.js";

export interface NamedRegister {
  readonly file: RegisterFile;
  readonly register: number;
}

/** The registers that a site uses, and then the last of each tuple that it names, such as v70 in `v_and_b32 v2, 0, v70`. */
export function namedRegisters({ writes, reads, named }: Site): NamedRegister[] {
  const lasts = named.writes
    .concat(named.reads)
    .map(({ file, register, count }) => ({ file, register: register + count - 1 }));
  return (writes as readonly NamedRegister[]).concat(reads, lasts);
}
