// Runs a few instructions in one wave, on the engine that a test names.

import { NO_HINTS } from "#emulator/hints.js";
import { Interpreter } from "#emulator/interpreter/interpreter.js";
import { addressesIn, bytesOf, loadGuestMemory } from "#emulator/launch/guest-memory.js";
import { Launcher } from "#emulator/launch/launcher.js";
import { planMemory } from "#emulator/launch/memory-plan.js";
import { Machine } from "#emulator/machine.js";
import { Heap } from "#emulator/state/heap.js";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { EXEC, MODE } from "#isa/registers.js";
import { targetNamed } from "#isa/targets.js";

export const ENGINES = ["interpreter", "jit"];
/** What compilers ask for: denormals kept, IEEE mode and DX10 clamp on. */
export const DEFAULT_MODE = 0x3f0;

function codeObjectOf(target, bytes) {
  const segments = [{ address: 0, size: bytes.length, bytes, writable: false, executable: true }];
  const loadInto = (image) => image.set(bytes);
  const nowhere = { functionAt: () => undefined, sourceAt: () => [] };
  return { name: "test", target, abi: "hsa", segments, symbols: [], imageSize: bytes.length, loadInto, ...nowhere };
}

function kernelOf(waveSize, { lds, scratchBytes = 0, userSgprs = [] }) {
  const sizes = { ldsBytes: lds?.length ?? 0, scratchBytes, kernargBytes: 0, vgprs: 512, accumOffset: 256 };
  const launch = {
    userSgprs,
    userSgprCount: 16,
    kernargPreload: { offset: 0, length: 0 },
    groupIds: [],
    workItemIds: 1,
  };
  return { name: "test", entry: 0, waveSize, descriptor: { ...sizes, ...launch, mode: DEFAULT_MODE } };
}

function setRegisters(wave, { scalars = {}, vectors = {}, exec, mode }, addressOf) {
  for (const [register, value] of Object.entries(typeof scalars === "function" ? scalars(addressOf) : scalars)) {
    wave.define(Number(register), value);
  }
  for (const [register, value] of Object.entries(typeof vectors === "function" ? vectors(addressOf) : vectors)) {
    for (let lane = 0; lane < wave.size; lane++) {
      const word = typeof value === "function" ? value(lane) : typeof value === "number" ? value : (value[lane] ?? 0);
      wave.write("vector", Number(register), lane, word);
      wave.setUnsetBits("vector", Number(register), lane, 0);
    }
  }
  if (exec !== undefined)
    wave.setMask(EXEC, { low: Number(BigInt(exec) & 0xffffffffn), high: Number(BigInt(exec) >> 32n) });
  if (mode !== undefined) wave.setScalar(MODE, mode);
}

async function engineOf(name, machine, profiles) {
  const interpreter = new Interpreter(machine);
  if (name === "interpreter") return interpreter;
  const { Jit } = await import("#emulator/jit/jit.js");
  return new Jit(machine, interpreter, profiles ? undefined : "eager");
}

/**
 * `code` is assembly with one instruction on each line, or a list of such lines, decoded instructions or bytes.
 * The other keys are optional:
 * - `target` (gfx1100), `waveSize`, `engine` (one of `ENGINES`), `exec` (a number or BigInt), `mode`, `checks`;
 * - `scalars` and `vectors`, by the numbers of `isa/registers.ts`. A vector value is a number, a list or a function of
 *   the lane. Either may be a function of `addressOf(bufferName)`;
 * - `buffers` (typed arrays by name), `lds` (bytes), `scratchBytes` and `userSgprs`;
 * - `profiles`, to let the JIT translate only what the interpreter has run often.
 * Registers come back unsigned.
 */
export async function execute(test) {
  const target = targetNamed(test.target ?? "gfx1100");
  const waveSize = test.waveSize ?? target.defaultWaveSize;
  const instructionSet = await loadInstructionSet(target);
  const lines = typeof test.code === "string" ? test.code.split("\n").filter((line) => line.trim()) : test.code;
  const encode = (line) =>
    instructionSet.encode(typeof line === "string" ? instructionSet.parseText(line.trim(), waveSize) : line);
  const bytes = Buffer.concat([...lines, "s_endpgm"].map((line) => (line instanceof Uint8Array ? line : encode(line))));

  const code = codeObjectOf(target, bytes);
  const grid = { groups: [1, 1, 1], groupSize: [waveSize, 1, 1], dynamicLds: 0, dynamicStack: 0 };
  const dispatch = { kernel: kernelOf(waveSize, test), ...grid, argumentBytes: () => new Uint8Array() };
  const buffers = Object.entries(test.buffers ?? {}).map(([name, { buffer, byteOffset, byteLength }]) => ({
    name,
    size: byteLength,
    initialize: (into) => into.set(new Uint8Array(buffer, byteOffset, byteLength)),
  }));
  const job = { code, buffers, dispatches: [dispatch] };
  const rules = new Set(test.checks);
  const plan = planMemory(job, { threads: 1, checks: rules });
  const heap = Heap.ofSize(plan.heapBytes);
  loadGuestMemory(job, plan, heap, rules);
  const machine = new Machine({
    code,
    instructionSet,
    heap,
    plan,
    dispatch,
    dispatchIndex: 0,
    rules,
    hints: test.hints ?? NO_HINTS,
    thread: 0,
  });
  const { waves, slot } = new Launcher(machine).start(0);
  const [wave] = waves;
  if (test.lds) heap.bytes.set(test.lds, slot);
  setRegisters(wave, test, addressesIn(plan));
  const engine = await engineOf(test.engine ?? "interpreter", machine, test.profiles);
  engine.run(wave, 100_000);

  return {
    wave,
    engine,
    addressOf: addressesIn(plan),
    scalar: (register) => wave.scalar(register) >>> 0,
    vector: (register) => Array.from({ length: waveSize }, (_, lane) => wave.read("vector", register, lane) >>> 0),
    buffer: (name) => bytesOf(heap, plan, name).slice(),
    lds: heap.bytes.slice(slot, slot + machine.slotPlan.ldsBytes),
    findings: machine.findings.logged.map(({ finding }) => finding),
  };
}
