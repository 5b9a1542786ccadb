import { oclgrindSeconds, poclSeconds } from "./opencl.js";
import { tenfoldLaunch } from "./tenfold.js";
import { runWavesan, wholeOutput } from "./wavesan.js";
import { TARGETS } from "./workloads.js";

/**
 * The measurements of one benchmark run. Each is taken once in a round, however many rows use it, and is the best of
 * the rounds so far. A shared machine is slow for many seconds at a time, which would spoil repeats in a row.
 */
export class Measurements {
  #known = new Map();
  #takenInThisRound = new Set();

  /** `baseline` is the command of another build. */
  constructor(size, baseline) {
    this.size = size;
    this.baseline = baseline;
  }

  startRound() {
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
    if (size === "tenfold") return this.#once(["tenfold", workload.name], () => tenfoldLaunch(workload));
    return workload.launch(size, target);
  }

  wavesan(workload, options = {}) {
    const { checks = "all", threads = 1, engine = "jit", size = this.size, target = TARGETS[0], command } = options;
    const flags = ["--checks", checks, "--threads", `${threads}`, "--engine", engine];
    return this.best(["wavesan", workload.name, size, target, command, ...flags], () =>
      runWavesan(workload.code(target), this.#launch(workload, size, target), flags, { command }),
    );
  }

  output(workload, flags = [], nodeFlags = []) {
    return this.#once(["output", workload.name, ...flags, ...nodeFlags], () =>
      wholeOutput(workload.code(TARGETS[0]), workload.launch(this.size, TARGETS[0]), flags, nodeFlags),
    );
  }

  pocl({ name, peer }) {
    return this.bestSeconds(["pocl", name], () => poclSeconds(peer.source, peer.launch(this.size)));
  }

  /** Oclgrind is too slow for a large launch, so it runs the small one. */
  oclgrind({ name, peer }) {
    return this.bestSeconds(["oclgrind", name], () => oclgrindSeconds(peer.source, peer.launch("small")));
  }
}
