// Replays the waves of a thread trace through the cycle engine's SIMD. No instruction runs: the trace gives the path.
import { Counters, Operation } from "#emulator/cycle/counters.js";
import { timingOf } from "#emulator/cycle/instruction-timing.js";
import { parametersOf } from "#emulator/cycle/parameters.js";
import { Simd } from "#emulator/cycle/simd.js";
import { DeviceMemory, Traffic, UnitMemory } from "#emulator/cycle/unit-memory.js";
import { WaveClock } from "#emulator/cycle/wave-clock.js";
import { eventsOf, NO_WAIT, waitOf } from "#isa/counters/index.js";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { targetNamed } from "#isa/targets.js";

/** Only memory keeps all the waves of a SIMD from issuing for this long: an instruction fetch, or a full queue. */
const SHORTEST_PAUSE = 200;

async function decode(file, target, parameters) {
  const instructionSet = await loadInstructionSet(target);
  const waveSize = target.defaultWaveSize;
  return file.instructions.map(([pc, text]) => {
    const instruction = instructionSet.parseText(text, waveSize);
    const timing = timingOf(instruction, { target, waveSize }, parameters);
    return { pc, instruction, timing, events: eventsOf(instruction, target), wait: waitOf(instruction, target) };
  });
}

/** A wave's instructions, with those that the hardware does not stamp. `gap` is the time since the stamp before. */
function pathOf({ issue }, code) {
  const indexAt = (pc) => code.findIndex((site) => site.pc === pc);
  const path = [];
  for (const [number, [pc, stamp]] of issue.entries()) {
    const last = path.at(-1);
    const index = indexAt(pc);
    let first = last ? indexAt(last.pc) + 1 : index;
    if (last && (first > index || code.slice(first, index).some(({ timing }) => timing.issueCycles > 0))) {
      last.branches = true;
      first = indexAt(last.pc + 4 + 4 * ((last.instruction.modifiers.simm16 << 16) >> 16));
    }
    path.push(...code.slice(first, index), { ...code[index], stamp, gap: last ? stamp - issue[number - 1][1] : 0 });
  }
  return path;
}

/** Whether a wait covers an operation whose delay comes from the trace. `pending` is kept up to date. */
function awaitsReplayed({ wait, events }, pending, replaysLds) {
  for (const { counter, memory } of events) if (memory !== "lds" || replaysLds) pending.add(counter);
  const awaited = [...pending].filter((counter) => wait && wait[counter] !== NO_WAIT);
  for (const counter of awaited) if (wait[counter] === 0) pending.delete(counter);
  return awaited.length > 0;
}

/** Gives each step the delay that it takes from the trace, which is left out of both spans. */
function withReplayedDelays(path, stamps, { issueCycles }, { lds, pauses }) {
  const pending = new Set();
  let followsBarrier = false;
  return path.map((step) => {
    const { stamp, gap, timing, wait, instruction } = step;
    const isIdle = () =>
      !stamps.some((other) => other > stamp - gap + SHORTEST_PAUSE / 2 && other < stamp - SHORTEST_PAUSE / 2);
    const isPause = pauses && !wait && gap - timing.pause > SHORTEST_PAUSE && isIdle();
    const isReplayed = awaitsReplayed(step, pending, lds) || isPause || followsBarrier;
    followsBarrier = /^s_barrier(_wait)?$/.test(instruction.mnemonic) || (followsBarrier && stamp === undefined);
    return { ...step, delay: isReplayed && stamp !== undefined ? Math.max(gap - issueCycles - timing.pause, 0) : 0 };
  });
}

function approach(wave) {
  const { clock, counters, path, position } = wave;
  const { pc, timing, wait = [], delay } = path[position];
  clock.stallUntil(clock.readyAt + delay, "vector-memory");
  clock.approach(pc, timing);
  for (const [counter, level] of wait.entries()) clock.stallUntil(counters.lastToFall(counter, level)?.end ?? 0, "lds");
}

/** Traces hold no addresses, so an LDS access is taken to have no bank conflict. */
function accessLds({ instruction, events }, { clock, counters }, { device, memory, waveSize }) {
  const { dst, data0, data1 } = instruction.operands;
  const bytes = 4 * Math.max(dst?.count ?? 0, (data0?.count ?? 0) + (data1?.count ?? 0));
  const traffic = new Traffic();
  memory.accessLds(device.banks.passes(bytes, waveSize), clock.readyAt, traffic);
  counters.raise(new Operation(), events[0], traffic.ldsDoneAt, true);
}

function replaySimd(traced, code, target, parameters, replayed) {
  const simd = new Simd(parameters);
  const device = new DeviceMemory(parameters, 1);
  const unit = { device, memory: new UnitMemory(parameters, device, 1), waveSize: target.defaultWaveSize };
  const stamps = traced.flatMap(({ issue }) => issue.map(([, stamp]) => stamp));
  const waves = traced.map((wave) => {
    const path = withReplayedDelays(pathOf(wave, code), stamps, parameters, replayed);
    const clock = new WaveClock(parameters, path[0].stamp - path[0].timing.pause);
    return { path, position: 0, clock, counters: new Counters(), stamps: [] };
  });
  for (const wave of waves) approach(wave);
  simd.waves.push(...waves);
  for (let wave = simd.pick(); wave; wave = simd.pick()) {
    const step = wave.path[wave.position++];
    simd.grant(wave.clock, step.timing);
    if (!replayed.lds && step.events[0]?.memory === "lds") accessLds(step, wave, unit);
    // A sleep is stamped when it ends.
    wave.stamps.push(wave.clock.readyAt + step.timing.pause);
    wave.clock.issue(step.timing, step.branches === true);
    if (wave.position < wave.path.length) approach(wave);
    else simd.waves.splice(simd.waves.indexOf(wave), 1);
  }
  return waves.map(({ path, stamps: modelled }) => {
    const delays = path.reduce((total, { delay }) => total + delay, 0);
    return { real: path.at(-1).stamp - path[0].stamp - delays, model: modelled.at(-1) - modelled[0] - delays };
  });
}

/**
 * Each wave's span from its first stamp to its last, on the GPU and in the model, without the replayed delays. Those
 * are the waits for global and scalar memory, barriers, and if `replayed` says so LDS waits and long pauses.
 */
export async function replay(file, replayed) {
  const target = targetNamed(file.target);
  const parameters = parametersOf(target.family);
  const code = await decode(file, target, parameters);
  return file.traces.flatMap(({ waves }) => {
    const simds = [...new Set(waves.map(({ simd }) => simd))];
    const wavesOn = (number) => waves.filter(({ simd }) => simd === number).sort((a, b) => a.start - b.start);
    return simds.flatMap((number) => replaySimd(wavesOn(number), code, target, parameters, replayed));
  });
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** As fractions of the real span. */
export const errorsOf = (spans) => spans.map(({ real, model }) => Math.abs(model - real) / real);
