import type { Wave } from "./wave.js";

/** What a check keeps for each wave. */
export class PerWave<State extends object> {
  constructor(private readonly create: (wave: Wave) => State) {}

  of(wave: Wave): State {
    wave.attachments ??= new Map();
    const known = wave.attachments.get(this);
    if (known) return known as State;
    const state = this.create(wave);
    wave.attachments.set(this, state);
    return state;
  }
}
