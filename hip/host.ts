import type { Location } from "../isa/finding.js";

// What the runtime needs of the program that calls it. Addresses and handles are numbers, since they have 47 bits.

/** A process of the program. */
export interface HostProcess {
  /** The major version of the libamdhip64 that it was linked against. It decides some enums and layouts. */
  readonly hipVersion: number;
  /** How many threads it has now. */
  readonly threadCount: number;
  /** These two take no notice of page protections. They throw `BadHostAddress` where nothing is mapped. */
  read(address: number, into: Uint8Array): void;
  write(address: number, bytes: Uint8Array): void;
  /** Throws a `WavesanError`. A relative path starts at the process's own folder. */
  readFile(path: string): Uint8Array;
  /** The file that is mapped at an address, if any. */
  fileAt(address: number): string | undefined;
  /** Of an instruction. It may be slow, so it is only for findings. */
  locate(address: number): Omit<Location, "instruction">;
  /** The address of the stand-in's function of that name. */
  addressOf(name: string): number | undefined;
  /** The calls that were only written down since the last time. */
  takeNotes(): Iterable<Call>;
}

export class BadHostAddress extends Error {
  constructor(readonly address: number) {
    super(`nothing is mapped at 0x${address.toString(16)}`);
  }
}

/** The C functions that the stand-in offers, in the order of its table. */
export const SERVICES = [
  "map",
  "munmap",
  "protect",
  "malloc",
  "free",
  "print",
  "startHelper",
  "backtrace",
  "dlopen",
  "dlsym",
  "quit",
] as const;
export type Service = (typeof SERVICES)[number];

/** A thread of the program, while it waits for an answer. */
export interface HostThread {
  /** Has it call a service, or the function at an address. It throws `HostGone` if the process ends first. */
  call(callee: Service | number, ...args: readonly (number | bigint)[]): Promise<bigint>;
}

export class HostGone extends Error {}

/** One call of a HIP function, as the x86-64 ABI passes it. */
export interface Call {
  readonly name: string;
  /** The return address. */
  readonly caller: number;
  /** The six argument registers, and then the first words on the stack. */
  readonly words: DataView;
}
