import { oclgrindSeconds, poclSeconds } from "./opencl.js";
import { realSizeSeconds } from "./real-sizes.js";
import { SCALED_LAUNCHES } from "./scaled.js";
import { runWavesan, wholeOutput } from "./wavesan.js";
import { TARGETS } from "./workloads.js";

/** A long launch can pass the default limit. */
const LONG_INSTRUCTION_LIMIT = 1e11;

/**
 * The measurements of one benchmark run. Each is taken once in a round, however many rows use it, and is the best of
 * the rounds so far. A shared machine is slow for many seconds at a time, which would spoil repeats in a row.
 */
export class Measurements {
  #known = new Map();
  #round = 0;
  #takenInThisRound = new Set();

  /** `baseline` is the checkout of another build. */
  constructor(size, baseline) {
    this.size = size;
    this.baseline = baseline;
  }

  startRound() {
    this.#round++;
    this.#takenInThisRound.clear();
  }

  /** `measure` gives an object with `seconds`. */
  best(key, measure) {
    const text = key.join();
    if (!this.#takenInThisRound.has(text)) {
      const latest = measure();
      if (latest.seconds < (this.#known.get(text)?.seconds ?? Infinity)) this.#known.set(text, latest);
      this.#takenInThisRound.add(text);
    }
    return this.#known.get(text);
  }

  bestSeconds(key, measure) {
    return this.best(key, () => ({ seconds: measure() })).seconds;
  }

  #once(key, compute) {
    const text = key.join();
    if (!this.#known.has(text)) this.#known.set(text, compute());
    return this.#known.get(text);
  }

  #launch(workload, size, target) {
    if (size in SCALED_LAUNCHES) return this.#once([size, workload.name], () => SCALED_LAUNCHES[size](workload));
    return workload.launch(size, target);
  }

  wavesan(workload, options = {}) {
    const { checks = "all", threads = 1, engine = "jit", size = this.size, target = TARGETS[0], checkout } = options;
    const flags = ["--checks", checks, "--threads", `${threads}`, "--engine", engine];
    if (size === "long") flags.push("--max-instructions", `${LONG_INSTRUCTION_LIMIT}`);
    return this.best(["wavesan", workload.name, size, target, checkout, ...flags], () =>
      runWavesan(workload.code(target), this.#launch(workload, size, target), flags, { checkout }),
    );
  }

  output(workload, flags = [], nodeFlags = []) {
    return this.#once(["output", workload.name, ...flags, ...nodeFlags], () =>
      wholeOutput(workload.code(TARGETS[0]), workload.launch(this.size, TARGETS[0]), flags, nodeFlags),
    );
  }

  /** One run of the script gives several times, and each has its own best. */
  realSize({ name }) {
    const latest = this.#once(["real", name, this.#round], () => realSizeSeconds(name, this.baseline));
    const bestOf = ([part, seconds]) => [part, this.bestSeconds(["real", name, part], () => seconds)];
    return Object.fromEntries(Object.entries(latest).map(bestOf));
  }

  pocl({ name, peer }) {
    return this.bestSeconds(["pocl", name], () => poclSeconds(peer.source, peer.launch(this.size)));
  }

  /** Oclgrind is too slow for a large launch, so it runs the small one. */
  oclgrind({ name, peer }) {
    return this.bestSeconds(["oclgrind", name], () => oclgrindSeconds(peer.source, peer.launch("small")));
  }
}
