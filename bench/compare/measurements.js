import { oclgrindSeconds, poclSeconds } from "./opencl.js";
import { tenfoldLaunch } from "./tenfold.js";
import { runWavesan, wholeOutput } from "./wavesan.js";
import { TARGETS } from "./workloads.js";

/** The measurements of one benchmark run. Each is the best of `repeats`, and is taken once however many rows use it. */
export class Measurements {
  #known = new Map();

  constructor(repeats, size) {
    this.repeats = repeats;
    this.size = size;
  }

  #once(key, measure) {
    const text = key.join();
    if (!this.#known.has(text)) this.#known.set(text, measure());
    return this.#known.get(text);
  }

  #launch(workload, size, target) {
    if (size === "tenfold") return this.#once(["tenfold", workload.name], () => tenfoldLaunch(workload));
    return workload.launch(size, target);
  }

  wavesan(workload, { checks = "all", threads = 1, size = this.size, target = TARGETS[0] } = {}) {
    return this.#once(["wavesan", workload.name, checks, threads, size, target], () => {
      const launch = this.#launch(workload, size, target);
      const flags = ["--checks", checks, "--threads", `${threads}`];
      const runs = Array.from({ length: this.repeats }, () => runWavesan(workload.code(target), launch, flags));
      return runs.toSorted((a, b) => a.seconds - b.seconds)[0];
    });
  }

  output(workload, flags = [], nodeFlags = []) {
    return this.#once(["output", workload.name, ...flags, ...nodeFlags], () =>
      wholeOutput(workload.code(TARGETS[0]), workload.launch(this.size, TARGETS[0]), flags, nodeFlags),
    );
  }

  pocl({ name, peer }) {
    return this.#once(["pocl", name], () => poclSeconds(peer.source, peer.launch(this.size), this.repeats));
  }

  /** Oclgrind is too slow for a large launch, so it runs the small one. */
  oclgrind({ peer }) {
    return oclgrindSeconds(peer.source, peer.launch("small"), this.repeats);
  }
}
