import type { Transfer } from "../interpreter/transfer.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import { endlessLoop } from "../scheduler.js";
import type { Wave } from "../state/wave.js";
import type { LateStores } from "./late-stores.js";
import { SpinWatch } from "./spin-watch.js";

/** Instructions between looks. Looks that find progress grow rarer, so that long loops do not pay for them. */
const SHORTEST_INTERVAL = 1 << 10;
const LONGEST_INTERVAL = 1 << 18;

/** Finds out when every wave that can issue is in a spin loop, and no store is left that could end one. */
export class StandstillDetector {
  /** The waves that are being watched and have no verdict yet. */
  private readonly undecided = new Map<Wave, SpinWatch>();
  private changes = -1;
  private interval = SHORTEST_INTERVAL;
  private untilLook = SHORTEST_INTERVAL;

  constructor(
    private readonly machine: Machine,
    private readonly transfer: Transfer,
    private readonly stores: LateStores,
    private readonly liveWaves: () => Wave[],
  ) {}

  /** After each instruction. Tells whether the waves have come to a standstill. */
  saw(wave: Wave, site: Site): boolean {
    if (this.undecided.size > 0) return this.watch(wave, site);
    if (--this.untilLook > 0) return false;
    this.untilLook = this.interval;
    if (this.changes === this.transfer.changes) {
      this.stores.landAll();
      for (const live of this.liveWaves()) if (live.status === "ready") this.undecided.set(live, new SpinWatch(live));
    }
    this.changes = this.transfer.changes;
    return false;
  }

  /** Starts afresh, since other waves have arrived. */
  reset(): void {
    this.undecided.clear();
    this.interval = this.untilLook = SHORTEST_INTERVAL;
  }

  private watch(wave: Wave, site: Site): boolean {
    const watch = this.undecided.get(wave);
    watch?.saw(site);
    if (watch?.verdict === "progressing" || this.changes !== this.transfer.changes) {
      this.undecided.clear();
      this.interval = Math.min(2 * this.interval, LONGEST_INTERVAL);
      return false;
    }
    if (watch?.verdict === "endless") throw endlessLoop(this.machine, wave);
    return watch?.verdict === "waiting" && this.undecided.delete(wave) && this.undecided.size === 0;
  }
}
