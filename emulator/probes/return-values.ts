import type { Check } from "../checks/check.js";
import type { Machine } from "../engines/machine.js";
import { listLanes } from "../state/lanes.js";
import { type Probe, type Writer, writerOf } from "./probe.js";

/** Takes what the function that a kernel calls leaves in v0 and on, for each work-item. */
export class ReturnValues implements Probe {
  /** Zero for a work-item that is not active. */
  bytes = new Uint8Array();
  unset = new Uint8Array();
  /** By work-item: the instruction that returned. */
  private writers: Writer[] = [];

  constructor(private readonly bytesEach: number) {}

  writerAt(offset: number): Writer | undefined {
    return this.writers[Math.floor(offset / this.bytesEach)];
  }

  observerFor(machine: Machine): Check {
    const { bytesEach } = this;
    const itemsInGroup = (): number => machine.launch.dispatch.groupSize.reduce((all, extent) => all * extent);
    return {
      startLaunch: () => {
        const groups = machine.launch.dispatch.groups.reduce((all, extent) => all * extent);
        this.bytes = new Uint8Array(groups * itemsInGroup() * bytesEach);
        this.unset = new Uint8Array(this.bytes.length);
        this.writers = [];
      },
      return: (wave, site) => {
        if (wave.calls.length > 1) return;
        for (const lane of listLanes(wave.exec)) {
          const item = wave.group.number * itemsInGroup() + wave.index * wave.size + lane;
          this.writers[item] = writerOf(machine, wave, site, lane);
          for (let byte = 0; byte < bytesEach; byte++) {
            const [register, shift, at] = [byte >> 2, 8 * (byte & 3), item * bytesEach + byte];
            this.bytes[at] = wave.read("vector", register, lane) >> shift;
            if (machine.tracksUnset) this.unset[at] = wave.unsetBits("vector", register, lane) >> shift;
          }
        }
      },
    };
  }
}
