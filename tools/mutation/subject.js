// A code object with its launch, which can be run with some of its waits changed.
import { readFile } from "node:fs/promises";
import { load } from "#api/index.js";
import { prepareRun } from "#api/prepare.js";
import { runJob } from "#emulator/index.js";
import { countersOf, encodeWait, isEmptyWait, waitOf } from "#isa/counters/index.js";
import { loadInstructionSet } from "#isa/encoding/index.js";

const S_NOP = 0xbf800000;
/** A mutant that reads stale values may loop for ever. */
const MOST_SLOWDOWN = 4;

export class Subject {
  /** Runs the first `groups` work-groups once, unchanged, to learn which waits they execute. */
  static async open(file, launchName, { engine, groups }) {
    const program = await load(await readFile(file), { name: file });
    const { job, options } = await prepareRun(program, {
      launch: await readFile(launchName),
      launchName,
      readFile,
      engine,
    });
    const dispatches = job.dispatches.map((dispatch) => {
      const length = Math.min(groups, dispatch.groups[0] * dispatch.groups[1] * dispatch.groups[2]);
      return { ...dispatch, onlyGroups: Array.from({ length }, (_, number) => number) };
    });
    const subject = new Subject({ ...job, dispatches }, options, await loadInstructionSet(job.code.target));
    subject.original = await subject.run([]);
    subject.options = { ...options, maxInstructions: MOST_SLOWDOWN * subject.original.stats.instructions };
    return subject;
  }

  constructor(job, options, instructionSet) {
    this.job = job;
    this.options = options;
    this.instructionSet = instructionSet;
    this.image = Buffer.alloc(job.code.imageSize);
    job.code.loadInto(this.image, 0);
  }

  /** A patch is an `address` and the `word` to put there. */
  run(patches, options = {}) {
    const { code } = this.job;
    const loadInto = (image, loadAddress) => {
      code.loadInto(image, loadAddress);
      const view = new DataView(image.buffer, image.byteOffset);
      for (const { address, word } of patches) view.setUint32(address, word, true);
    };
    const patched = Object.assign(Object.create(code), { loadInto });
    return runJob({ ...this.job, code: patched }, { ...this.options, threads: 1, ...options });
  }

  instructionAt(address) {
    return this.instructionSet.decode(this.image, address, this.job.dispatches[0].kernel.waveSize);
  }

  /** The executed instructions from an address on, as text. */
  listing(address, count) {
    const addresses = [...this.original.executed].filter((one) => one >= address).sort((a, b) => a - b);
    return addresses.slice(0, count).map((one) => this.instructionSet.print(this.instructionAt(one)));
  }

  /** A patch that deletes it, for each wait on a counter that ran. */
  deletions() {
    const waits = (address) => {
      const instruction = this.instructionAt(address);
      const wait = instruction.mnemonic.startsWith("s_wait") && waitOf(instruction, this.job.code.target);
      return wait && !isEmptyWait(wait);
    };
    const addresses = [...this.original.executed].filter(waits).sort((a, b) => a - b);
    return addresses.map((address) => ({ kind: "deleted", address, word: S_NOP }));
  }

  /** A patch for each count of those waits, which raises it by one. */
  weakenings() {
    const { target } = this.job.code;
    return this.deletions().flatMap(({ address }) => {
      const instruction = this.instructionAt(address);
      const wait = waitOf(instruction, target);
      return countersOf(target).flatMap(({ id, name, maximum }) => {
        if (wait[id] + 1 >= maximum) return [];
        const [weaker] = encodeWait(wait.with(id, wait[id] + 1), target);
        if (weaker.mnemonic !== instruction.mnemonic) return [];
        const word = ((this.image.readUint32LE(address) & ~0xffff) | weaker.immediate) >>> 0;
        return [{ kind: "weakened", counter: name, address, word }];
      });
    });
  }
}
