import { WavesanError } from "../../../isa/errors.js";
import { verdict } from "../../../isa/rules/kinds.js";
import { Restart } from "../../checks/hints.js";
import type { LaneAccess } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import type { Region } from "../../memory/address-space.js";
import { HEAP, type Services } from "../../services/services.js";
import { oneLane } from "../../state/lanes.js";
import { STAGING } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { Machine } from "../machine.js";
import type { Computer } from "./computer.js";

/** Moves the data of the lanes that reach a service of the runtime. Its region is empty, so translated code leaves them here. */
export class ServiceTransfer {
  constructor(
    private readonly machine: Machine,
    private readonly computer: Computer,
  ) {}

  run(wave: Wave, site: Site, step: AccessStep, lanes: readonly LaneAccess[]): void {
    const { launch, locator } = this.machine;
    if (!launch.services) throw new Restart({ oneThread: true });
    try {
      for (const access of lanes) this.runLane(launch.services, wave, site, step, access);
    } catch (error) {
      if (!(error instanceof WavesanError)) throw error;
      throw new WavesanError(error.kind, `${locator.describe(site.address)}: ${error.message}`);
    }
  }

  private runLane(services: Services, wave: Wave, site: Site, step: AccessStep, access: LaneAccess): void {
    const { lane, offset } = access;
    const region = access.region as Region;
    const service = services.of(region);
    const inside = offset >= 0 ? service.bytesAt(wave, offset, step.bytes) : undefined;
    if (!inside) this.reportOutside(wave, site, step, access);
    const bytes = inside ? Buffer.from(inside.buffer, inside.byteOffset, inside.length) : Buffer.alloc(step.bytes);
    if (step.kind !== "store") load(wave, step, lane, bytes);
    if (step.update) this.computer.runLane(wave, site, step.update, lane);
    if (step.kind === "load") return;
    store(wave, step, lane, bytes);
    if (inside) service.noteWrite?.(wave, offset, step.bytes);
  }

  private reportOutside(
    wave: Wave,
    { address }: Site,
    { bytes }: AccessStep,
    { lane, offset, region }: LaneAccess,
  ): void {
    const memory = region?.name === HEAP ? "every block that malloc has given and free has not taken" : region?.name;
    const message = `an access of ${bytes} bytes at 0x${((region as Region).address + offset).toString(16)} is outside ${memory}`;
    this.machine.findings.report(wave, { ...verdict("outside-buffers", message), address, lanes: oneLane(lane) });
  }
}

function load(wave: Wave, { file, into }: AccessStep, lane: number, bytes: Buffer): void {
  if (into === undefined) return;
  for (let byte = 0; byte < bytes.length; byte += 4) {
    wave.write(file, into + byte / 4, lane, bytes.readUIntLE(byte, Math.min(bytes.length - byte, 4)) | 0);
    wave.setUnsetBits(file, into + byte / 4, lane, 0);
  }
}

function store(wave: Wave, { file }: AccessStep, lane: number, bytes: Buffer): void {
  for (let byte = 0; byte < bytes.length; byte++)
    bytes[byte] = wave.read(file, STAGING[file].data + (byte >> 2), lane) >> (8 * (byte & 3));
}
