import type { WaveMode } from "../register-use.js";
import { M0, type RegisterRange } from "../registers.js";
import { hardwareRegisterOf, type Traits } from "./traits.js";

/** What gfx12 remembers for as long as a wave lives. */
export interface History {
  /** A bit for each aligned pair of SGPRs that a VALU instruction has read: pairs 0 to 31, then the rest. */
  readonly lowPairs: number;
  readonly highPairs: number;
  /** The length of the present run of `ds_nop`, enough of which make the hardware forget those pairs. */
  readonly ldsNops: number;
  /** Whether software has taken over the tracking of VGPRs between the VALU and memory. */
  readonly expertMode: boolean;
}

export const NO_HISTORY: History = { lowPairs: 0, highPairs: 0, ldsNops: 0, expertMode: false };

const SCHEDULING_MODE_REGISTER = 26;
const EXPERT_MODE = 2;
const LANES_PER_LDS_NOP = 8;
const FIRST_HIGH_REGISTER = 64;

const pairBit = (register: number): number => 1 << ((register % FIRST_HIGH_REGISTER) >> 1);

/** SGPRs, VCC and trap temporaries. M0, EXEC and SCC are interlocked. */
export const isBanked = ({ register }: RegisterRange): boolean => register < M0;

export function wasReadByValu({ lowPairs, highPairs }: History, { register }: RegisterRange): boolean {
  return ((register < FIRST_HIGH_REGISTER ? lowPairs : highPairs) & pairBit(register)) !== 0;
}

export const withEveryPairRead = (history: History): History => ({ ...history, lowPairs: -1, highPairs: -1 });

function withPairRead(history: History, { register }: RegisterRange): History {
  return register < FIRST_HIGH_REGISTER
    ? { ...history, lowPairs: history.lowPairs | pairBit(register) }
    : { ...history, highPairs: history.highPairs | pairBit(register) };
}

export const hasHistory = ({ target }: WaveMode): boolean => target.tracksValuReadsOfSgprs;

export function historyAfter(before: History, traits: Traits, mode: WaveMode): History {
  if (!hasHistory(mode)) return before;
  if (traits.instruction.mnemonic === "ds_nop") {
    const ldsNops = before.ldsNops + 1;
    const forgets = ldsNops >= mode.waveSize / LANES_PER_LDS_NOP;
    return forgets ? { ...NO_HISTORY, expertMode: before.expertMode } : { ...before, ldsNops };
  }
  let history = before.ldsNops > 0 ? { ...before, ldsNops: 0 } : before;
  if (traits.is.setsHardwareRegister && hardwareRegisterOf(traits) === SCHEDULING_MODE_REGISTER) {
    const value = traits.instruction.operands.src0;
    return { ...history, expertMode: value?.kind === "literal" && value.value === EXPERT_MODE };
  }
  if (traits.unit !== "valu") return history;
  for (const range of traits.scalarReads) {
    if (isBanked(range) && !wasReadByValu(history, range)) history = withPairRead(history, range);
  }
  return history;
}

/** Combines the histories of two paths bit by bit. Gives `a` itself if that changes nothing. */
export function combineHistories(a: History, b: History, combine: (a: number, b: number) => number): History {
  const lowPairs = combine(a.lowPairs, b.lowPairs);
  const highPairs = combine(a.highPairs, b.highPairs);
  const expertMode = combine(Number(a.expertMode), Number(b.expertMode)) !== 0;
  if (lowPairs === a.lowPairs && highPairs === a.highPairs && expertMode === a.expertMode) return a;
  return { lowPairs, highPairs, ldsNops: 0, expertMode };
}
