import type { Check } from "../checks/check.js";
import { forEachExported } from "../code/exports.js";
import type { Machine } from "../engines/machine.js";
import type { Region } from "../memory/address-space.js";
import { Space } from "../state/in-flight.js";
import { type Probe, type Writer, writerOf, writesBeyondLane } from "./probe.js";

const EXPORTED_BYTES = 4;

/** Finds the last store, atomic or export that writes one byte of a buffer. */
export class LastStore implements Probe {
  /** By launch, so that an attempt which is taken back leaves no trace. */
  private readonly writers: (Writer | undefined)[] = [];

  constructor(
    private readonly buffer: string,
    private readonly offset: number,
  ) {}

  get writer(): Writer | undefined {
    return this.writers.findLast((writer) => writer !== undefined);
  }

  observerFor(machine: Machine): Check {
    const covers = (region: Region | undefined, start: number, bytes: number): boolean => {
      const extent = machine.launch.extentOf(this.buffer);
      const watched = extent.offset + this.offset;
      return region?.index === extent.region.index && watched >= start && watched < start + bytes;
    };
    const note = (writer: Writer | undefined): void => {
      this.writers[machine.launch.number] = writer;
    };
    return {
      startLaunch: () => note(undefined),
      watches: (site) => writesBeyondLane(site) || site.control?.kind === "export",
      access(wave, site, step, { lanes }) {
        if (step.kind === "load") return;
        const last = lanes.findLast(
          ({ space, region, offset, bytesInside }) => space === Space.global && covers(region, offset, bytesInside),
        );
        if (last) note(writerOf(machine, wave, site, step.file === "vector" ? last.lane : undefined));
      },
      control(wave, site, control) {
        if (control.kind !== "export") return;
        forEachExported(machine.launch, wave, control, (region, offset, lane) => {
          if (covers(region, offset, EXPORTED_BYTES)) note(writerOf(machine, wave, site, lane));
        });
      },
    };
  }
}
