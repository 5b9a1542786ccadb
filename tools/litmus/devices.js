// The lasting devices on which litmus kernels run.
import { openDevice } from "#api/index.js";

/** Far more than any kernel needs, so that only a wait that never ends gets here. */
const MAX_INSTRUCTIONS = 200_000;

/** A device keeps all code that it has loaded, a few megabytes for each kernel, so the devices are renewed. */
const PROGRAMS_PER_DEVICE = 20;

const UNCHECKED = {
  "cycle, latest, seed 1": { engine: "cycle", checks: "none", completion: "latest", seed: 1 },
  "cycle, random, seed 2": { engine: "cycle", checks: "none", completion: "random", seed: 2 },
  "cycle, random, seed 3": { engine: "cycle", checks: "none", completion: "random", seed: 3 },
};

function holdsExpected(device, buffer, expected = new Uint8Array()) {
  const actual = new Uint8Array(buffer.size);
  device.copy(actual, buffer);
  return expected.every((byte, index) => actual[index] === byte);
}

async function launch(device, program, { grid, buffers }) {
  const args = buffers.map(({ name, contents }) => device.allocate(contents, name));
  const kernel = await device.load(program);
  const { findings, error } = await device.launch(kernel, { ...grid, args }, { maxInstructions: MAX_INSTRUCTIONS });
  const isRight = buffers.every(({ expected }, index) => holdsExpected(device, args[index], expected));
  for (const buffer of args) device.free(buffer);
  return { findings, error, isRight };
}

export class Devices {
  #open = new Map();
  #checked;
  #programs = 0;

  constructor({ jitMode } = {}) {
    this.#checked = { "the default engine": { jitMode }, "the interpreter": { engine: "interpreter" } };
  }

  async #runOnEach(settings, program, kernel) {
    const runs = [];
    for (const [engine, options] of Object.entries(settings)) {
      if (!this.#open.has(engine)) this.#open.set(engine, await openDevice({ ...options, threads: 1 }));
      runs.push({ engine, ...(await launch(this.#open.get(engine), program, kernel)) });
    }
    return runs;
  }

  /** Each run has its `engine`, `findings`, `error` and `isRight`. */
  runChecked(program, kernel) {
    if (++this.#programs % PROGRAMS_PER_DEVICE === 0) this.close();
    return this.#runOnEach(this.#checked, program, kernel);
  }

  runUnchecked(program, kernel) {
    return this.#runOnEach(UNCHECKED, program, kernel);
  }

  close() {
    for (const device of this.#open.values()) device.close();
    this.#open.clear();
  }
}
