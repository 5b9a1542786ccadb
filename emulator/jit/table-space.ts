import type { Machine } from "../machine.js";
import { WORK_AREA_BYTES, WorkArea } from "../state/work-area.js";

/** More than the tables of the longest trace take. */
const RESERVE = WORK_AREA_BYTES / 2;

/** Hands out a thread's room for the tables of translated code. */
export class TableSpace {
  private readonly rows = new Map<string, number>();
  private used: number = WorkArea.tables;

  constructor(private readonly machine: Machine) {}

  get hasRoomForTrace(): boolean {
    return this.used < WORK_AREA_BYTES - RESERVE;
  }

  take(bytes: number): number {
    const address = this.machine.workArea + this.used;
    this.used += bytes;
    return address;
  }

  addressOfRow(values: readonly number[]): number {
    const key = values.join();
    const address = this.rows.get(key) ?? this.take(4 * values.length);
    this.rows.set(key, address);
    this.machine.heap.words.set(values, address >>> 2);
    return address;
  }
}
