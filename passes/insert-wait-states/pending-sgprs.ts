// What LLVM remembers of SGPRs on gfx12, where a write is not interlocked once the VALU has read the register's pair.

import { isInVcc, type RegisterRange, VCC } from "../../isa/registers.js";
import { sgpr } from "../mir/registers.js";
import { type RegisterSet, setOf } from "../registers/set.js";

export const SGPR_COUNTERS = ["sa_sdst", "va_sdst", "va_vcc"] as const;
export type SgprCounter = (typeof SGPR_COUNTERS)[number];

const PAIRS = 64;
const WHOLE_VCC = setOf(sgpr(VCC, 2));

const pairOf = ({ register }: RegisterRange): bigint => 1n << BigInt(register >> 1);
/** VCC is followed as one register. */
const wordsOf = (range: RegisterRange): RegisterSet => (isInVcc(range.register) ? WHOLE_VCC : setOf(range));

export class PendingSgprs {
  /** A bit for each pair that the VALU has read. */
  private pairs = 0n;
  private readonly writes: Record<SgprCounter, RegisterSet> = { sa_sdst: 0n, va_sdst: 0n, va_vcc: 0n };
  /** Whether a flat or scratch access has been issued since the last wait for loads. */
  hasFlatAccess = false;

  get key(): string {
    return [this.pairs, ...Object.values(this.writes), this.hasFlatAccess].join();
  }

  get pairCount(): number {
    return this.pairs.toString(2).replaceAll("0", "").length;
  }

  /** The counters with a pending write. */
  get busy(): SgprCounter[] {
    return SGPR_COUNTERS.filter((counter) => this.writes[counter] !== 0n);
  }

  add(other: PendingSgprs): this {
    this.pairs |= other.pairs;
    for (const counter of SGPR_COUNTERS) this.writes[counter] |= other.writes[counter];
    this.hasFlatAccess ||= other.hasFlatAccess;
    return this;
  }

  assumeEveryPairRead(): void {
    this.pairs = BigInt.asUintN(PAIRS, -1n);
  }

  forgetPairs(): void {
    this.pairs = 0n;
  }

  drain(counters: readonly SgprCounter[]): void {
    for (const counter of counters) this.writes[counter] = 0n;
  }

  /** Gives the counters that the read must wait for. */
  read(range: RegisterRange, isByValu: boolean): SgprCounter[] {
    if ((this.pairs & pairOf(range)) === 0n) {
      if (isByValu) this.pairs |= pairOf(range);
      return [];
    }
    // The SALU waits for the VALU by itself.
    if (!isByValu) this.drain([isInVcc(range.register) ? "va_vcc" : "va_sdst"]);
    return SGPR_COUNTERS.filter((counter) => (this.writes[counter] & wordsOf(range)) !== 0n);
  }

  write(range: RegisterRange, isByValu: boolean): void {
    if ((this.pairs & pairOf(range)) === 0n) return;
    const isVcc = isInVcc(range.register);
    if (isVcc) for (const counter of SGPR_COUNTERS) this.writes[counter] &= ~WHOLE_VCC;
    const ofValu = isVcc ? "va_vcc" : "va_sdst";
    this.writes[isByValu ? ofValu : "sa_sdst"] |= wordsOf(range);
  }
}
