import type { Wave } from "../state/wave.js";
import { type Pauser, Playback, type PlaybackSetup, type WaveId } from "./playback.js";

/** A stretch of the run, in which one wave ran alone or all took turns. */
interface Move {
  readonly alone: WaveId | undefined;
  /** The time at which it stopped. */
  readonly end: number;
}

/** The moves that led to the present. To go back is to make them again from the start, and stop sooner. */
export class History {
  playback: Playback;
  private moves: Move[] = [];

  constructor(private readonly setup: PlaybackSetup) {
    this.playback = new Playback(setup);
  }

  /** Runs one wave, or all if none is named. */
  async move(alone: WaveId | undefined, pauses: Pauser): Promise<void> {
    if (alone) this.playback.runAlone(alone, pauses);
    else await this.playback.runAll(pauses);
    this.moves.push({ alone, end: this.playback.time });
  }

  /** Goes to where the instruction of that time is about to run, and forgets what came after. */
  async rewind(time: number): Promise<void> {
    const last = this.moves.findIndex(({ end }) => end > time);
    if (last >= 0) this.moves = [...this.moves.slice(0, last), { alone: this.moves[last].alone, end: time }];
    await this.review(() => {});
  }

  /** Shows the observer each wave before each instruction that it has run, and comes back to the present. */
  async review(observe: (wave: Wave, playback: Playback) => void): Promise<void> {
    const { moves } = this;
    this.playback.loaded.device.close();
    const playback = new Playback(this.setup);
    this.playback = playback;
    this.moves = [];
    for (const { alone, end } of moves) {
      await this.move(alone, (wave) => {
        if (playback.time >= end) return true;
        observe(wave, playback);
        return false;
      });
    }
  }
}
