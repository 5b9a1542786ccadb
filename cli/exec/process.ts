import { closeSync, openSync, readdirSync, readSync, writeSync } from "node:fs";
import { resolve } from "node:path";
import { BadHostAddress, type Call, HostGone, type HostProcess, SERVICES, type Service } from "../../hip/host.js";
import { HostMemory, longAt } from "../../hip/host-memory.js";
import { SYMBOLS } from "../../hip/symbols.js";
import { unsupported } from "../../isa/errors.js";
import type { Location } from "../../isa/finding.js";
import { readFile } from "../files.js";
import { JOURNAL_ENTRY_BYTES, STUB_BYTES, WORD_BYTES } from "./frames.js";
import { Mappings } from "./mappings.js";

/** What a process says on each connection. */
export interface Hello {
  readonly pid: number;
  readonly hipVersion: number;
  /** Addresses. */
  readonly services: number;
  readonly journal: number;
}

const HIGHEST_ADDRESS = 2 ** 47;
const MOST_BYTES_AT_ONCE = 2 ** 30;

function openMemory(pid: number): number {
  try {
    return openSync(`/proc/${pid}/mem`, "r+");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ESRCH") throw new HostGone();
    throw unsupported(
      `wavesan exec must read the program's memory, as a debugger does, and this system forbids it: ${message}`,
    );
  }
}

/** A process of the program, as Linux shows it. */
export class LinuxProcess implements HostProcess {
  readonly hipVersion: number;
  /** How many calls it has written down, as of its latest frame. */
  journalLength = 0;
  private journalTaken = 0;
  private descriptor: number | undefined;
  private readonly mappings: Mappings;
  /** The addresses of `SERVICES`, and then that of the stubs. */
  private readonly table: readonly number[];

  constructor(private readonly hello: Hello) {
    this.hipVersion = hello.hipVersion;
    this.descriptor = openMemory(hello.pid);
    this.mappings = new Mappings(hello.pid);
    this.table = new HostMemory(this).longs(hello.services, SERVICES.length + 1);
  }

  get threadCount(): number {
    try {
      return readdirSync(`/proc/${this.hello.pid}/task`).length;
    } catch {
      throw new HostGone();
    }
  }

  read(address: number, into: Uint8Array): void {
    this.move(readSync, address, into);
  }

  write(address: number, bytes: Uint8Array): void {
    this.move(writeSync, address, bytes);
  }

  readFile(path: string): Uint8Array {
    return readFile(path.startsWith("/") ? resolve(path) : `/proc/${this.hello.pid}/cwd/${path}`);
  }

  fileAt(address: number): string | undefined {
    return this.mappings.fileAt(address);
  }

  locate(address: number): Omit<Location, "instruction"> {
    return this.mappings.locate(address);
  }

  addressOf(name: string): number | undefined {
    const number = SYMBOLS.indexOf(name);
    return number < 0 ? undefined : this.table[SERVICES.length] + number * STUB_BYTES;
  }

  addressOfService(service: Service): number {
    return this.table[SERVICES.indexOf(service)];
  }

  *takeNotes(): Generator<Call> {
    if (this.journalLength <= this.journalTaken) return;
    const bytes = new Uint8Array((this.journalLength - this.journalTaken) * JOURNAL_ENTRY_BYTES);
    this.read(this.hello.journal + this.journalTaken * JOURNAL_ENTRY_BYTES, bytes);
    this.journalTaken = this.journalLength;
    const entries = new DataView(bytes.buffer);
    for (let at = 0; at < bytes.length; at += JOURNAL_ENTRY_BYTES)
      yield { name: SYMBOLS[longAt(entries, at)], caller: 0, words: new DataView(bytes.buffer, at + WORD_BYTES) };
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private move(
    transfer: (descriptor: number, bytes: Uint8Array, offset: number, length: number, position: number) => number,
    address: number,
    bytes: Uint8Array,
  ): void {
    for (let done = 0; done < bytes.length; ) {
      if (this.descriptor === undefined) throw new HostGone();
      if (address + done >= HIGHEST_ADDRESS) throw new BadHostAddress(address + done);
      let count: number;
      try {
        count = transfer(
          this.descriptor,
          bytes,
          done,
          Math.min(bytes.length - done, MOST_BYTES_AT_ONCE),
          address + done,
        );
      } catch {
        throw new BadHostAddress(address + done);
      }
      if (count === 0) throw new HostGone();
      done += count;
    }
  }
}
