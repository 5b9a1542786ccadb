import type { Site } from "../../code/site.js";
import type { Wave } from "../../state/wave.js";
import type { Transfer } from "../interpreter/transfer.js";
import type { Machine } from "../machine.js";
import { endlessLoop } from "../turns/spin-probe.js";
import { SpinWatch, type Verdict } from "../turns/spin-watch.js";
import type { LateStores } from "./late-stores.js";

/** Instructions between looks. Looks that find progress grow rarer, so that long loops do not pay for them. */
const SHORTEST_INTERVAL = 1 << 10;
const INTERVAL_GROWTH = 8;
const LONGEST_INTERVAL = 1 << 18;

/** Finds out when every wave that can issue is in a spin loop, and no store is left that could end one. */
export class StandstillDetector {
  /** Set during a look. */
  private watch: SpinWatch | undefined;
  private changes = -1;
  private interval = SHORTEST_INTERVAL;
  private untilLook = SHORTEST_INTERVAL;

  constructor(
    private readonly machine: Machine,
    private readonly transfer: Transfer,
    private readonly stores: LateStores,
    private readonly liveWaves: () => Wave[],
  ) {}

  /** Tells whether it has no need to see the next instruction, which it then counts. */
  skipsNext(): boolean {
    if (this.watch || this.untilLook <= 1) return false;
    this.untilLook--;
    return true;
  }

  /** After each other instruction. Tells whether the waves have come to a standstill. */
  saw(wave: Wave, site: Site): boolean {
    if (this.watch) return this.judge(wave, this.watch.saw(wave, site));
    if (--this.untilLook > 0) return false;
    this.untilLook = this.interval;
    if (this.changes === this.transfer.changes) {
      this.stores.landAll();
      this.watch = new SpinWatch(this.liveWaves().filter(({ status }) => status !== "ended"));
    }
    this.changes = this.transfer.changes;
    return false;
  }

  /** Starts afresh, since other waves have arrived. */
  reset(): void {
    this.watch = undefined;
    this.interval = this.untilLook = SHORTEST_INTERVAL;
  }

  private judge(wave: Wave, verdict: Verdict | undefined): boolean {
    if (verdict === "progressing" || this.changes !== this.transfer.changes) {
      this.watch = undefined;
      this.interval = Math.min(INTERVAL_GROWTH * this.interval, LONGEST_INTERVAL);
      this.untilLook = this.interval;
      return false;
    }
    if (verdict === "endless") throw endlessLoop(this.machine, wave);
    if (verdict) this.watch = undefined;
    return verdict === "waiting";
  }
}
