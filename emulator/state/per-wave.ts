import type { Wave } from "./wave.js";

/** What a check keeps for each wave. Events come in long runs from one wave, so the last look-up is remembered. */
export class PerWave<State extends object> {
  private readonly states = new WeakMap<Wave, State>();
  private lastWave: Wave | undefined;
  private lastState: State | undefined;

  constructor(private readonly create: (wave: Wave) => State) {}

  of(wave: Wave): State {
    if (this.lastWave === wave && this.lastState) return this.lastState;
    this.lastWave = wave;
    this.lastState = this.states.get(wave) ?? this.create(wave);
    this.states.set(wave, this.lastState);
    return this.lastState;
  }
}
