// A code object with its launch, which can be run with some of its waits changed.
import { readFile } from "node:fs/promises";
import { load } from "#api/index.js";
import { prepareRun } from "#api/prepare.js";
import { runJob } from "#emulator/index.js";
import { groupCount } from "#emulator/launch/memory-plan.js";
import { loadRunner } from "#emulator/runners.js";
import { waitText } from "#isa/counters/index.js";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { SiteCache } from "./site-cache.js";

/** By address. Of several mutants of one wait, the weakest count of each counter holds. */
function changedWaits(mutants) {
  const waits = new Map();
  for (const { address, wait } of mutants) {
    const other = waits.get(address) ?? wait;
    const weakest = wait.map((count, counter) => Math.max(count, other[counter]));
    waits.set(address, weakest);
  }
  return waits;
}

export class Subject {
  /** It runs the first `groups` work-groups, or else each that executes a wait that no earlier one does. */
  static async open(file, launchName, groups) {
    const program = await load(await readFile(file), { name: file });
    const { job, options } = await prepareRun(program, { launch: await readFile(launchName), launchName, readFile });
    const subject = new Subject(job, options, await loadInstructionSet(job.code.target));
    const first = (dispatch) => Array.from({ length: Math.min(groups, groupCount(dispatch)) }, (_, number) => number);
    const chosen = groups ? job.dispatches.map(first) : await subject.groupsWithNewWaits();
    subject.job = { ...job, dispatches: job.dispatches.map((one, index) => ({ ...one, onlyGroups: chosen[index] })) };
    return subject;
  }

  constructor(job, options, instructionSet) {
    this.job = job;
    this.options = { ...options, engine: "interpreter", threads: 1 };
    this.instructionSet = instructionSet;
    this.target = job.code.target;
    this.waveSize = job.dispatches[0].kernel.waveSize;
    this.caches = job.dispatches.map(() => new SiteCache());
    /** Machine code, by the wait. */
    this.encoded = new Map();
  }

  /**
   * Runs the code with all these mutants in it. `watch` is given the machine of each attempt before it starts, and
   * `createRunner` replaces the engine's own.
   */
  async run(mutants, { watch, createRunner, ...changed } = {}) {
    const options = { ...this.options, ...changed };
    const create = createRunner ?? (await loadRunner(options.engine));
    const waits = changedWaits(mutants);
    return runJob({ ...this.job, code: this.codeWith(waits) }, options, (machine, ...rest) => {
      this.caches[machine.dispatchIndex].lendTo(machine, waits);
      watch?.(machine);
      return create(machine, ...rest);
    });
  }

  codeWith(waits) {
    const { code } = this.job;
    const loadInto = (image, loadAddress) => {
      code.loadInto(image, loadAddress);
      for (const [address, wait] of waits) image.set(this.encode(wait), address);
    };
    return Object.assign(Object.create(code), { loadInto });
  }

  encode(wait) {
    const { encoded, instructionSet } = this;
    const key = wait.join();
    if (!encoded.has(key)) {
      const [text = "s_nop 0"] = waitText(wait, this.target);
      encoded.set(key, instructionSet.encode(instructionSet.parseText(text, this.waveSize)));
    }
    return encoded.get(key);
  }

  /** By dispatch. */
  async groupsWithNewWaits() {
    if (this.job.dispatches.every((dispatch) => groupCount(dispatch) === 1)) return this.job.dispatches.map(() => [0]);
    const chosen = [];
    const watch = (machine) => {
      const { program, dispatchIndex } = machine;
      let known = -1;
      chosen[dispatchIndex] = [];
      machine.observe({
        endGroup({ number }) {
          const waits = program.addresses.filter((address) => program.sitesAt(address)[0].wait).length;
          if (waits > known) chosen[dispatchIndex].push(number);
          known = waits;
        },
      });
    };
    await this.run([], { engine: "jit", checks: new Set(), watch });
    return chosen;
  }

  /** The instructions from an address on, as text. */
  listing(address, count) {
    const image = new Uint8Array(this.job.code.imageSize);
    this.job.code.loadInto(image, 0);
    const lines = [];
    for (let next = address; lines.length < count; ) {
      const instruction = this.instructionSet.decode(image, next, this.waveSize);
      if (!instruction) break;
      lines.push(this.instructionSet.print(instruction));
      next += instruction.size;
    }
    return lines;
  }
}
