// The registers of a generated function. Data lives in a few, so that instructions often meet on them.

export function tuple(bank, first, count = 1) {
  return `$${Array.from({ length: count }, (_, index) => `${bank}${first + index}`).join("_")}`;
}

export const OFFSET = "$vgpr0";
export const POINTER = tuple("vgpr", 2, 2);
export const BASE = tuple("sgpr", 8, 2);
export const CONSTANTS = tuple("sgpr", 10, 2);
export const BUFFER = tuple("sgpr", 24, 4);
export const IMAGE = tuple("sgpr", 24, 8);
/** Each conditional branch uses up one of its bits, so that every loop ends. */
export const DECISIONS = "$sgpr20";

export const FIRST_VGPR = 4;
export const FIRST_SGPR = 12;
export const DATA_REGISTERS = 8;

export class Registers {
  /** Where `staysInBounds` is set, no address is data. */
  constructor(random, staysInBounds) {
    this.random = random;
    this.staysInBounds = staysInBounds;
  }

  #pick(bank, first, count) {
    return tuple(bank, first + count * this.random.below(DATA_REGISTERS / count), count);
  }

  v = (count = 1) => this.#pick("vgpr", FIRST_VGPR, count);
  a = (count = 1) => this.#pick("agpr", 0, count);
  s = (count = 1) => this.#pick("sgpr", FIRST_SGPR, count);

  #address(fixed, data) {
    return !this.staysInBounds && this.random.chance(0.2) ? data : fixed;
  }

  offset = () => this.#address(OFFSET, this.v());
  pointer = () => this.#address(POINTER, this.v(2));
  base = () => this.#address(BASE, this.s(2));
  constants = () => this.#address(CONSTANTS, this.s(2));
}
