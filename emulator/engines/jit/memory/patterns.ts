import type { AccessTest } from "../../../checks/access-test.js";
import type { Check } from "../../../checks/check.js";
import type { LaneAccesses } from "../../../code/lane-accesses.js";
import type { Site } from "../../../code/site.js";
import { type AccessStep, Pattern } from "../../../code/steps.js";
import { LANE_IDS } from "../../../state/heap-map.js";
import { Field } from "../../../state/layout.js";
import { spansOf } from "../../../state/spans.js";
import type { Wave } from "../../../state/wave.js";
import { CHUNK_BYTES, CHUNK_LANES, type WaveCode } from "../../../state/wave-code.js";
import { type Label, type Local, signature } from "../../../wasm/code.js";
import { I32, I32x4, Op, Type, V128 } from "../../../wasm/opcodes.js";
import { plainLdsAddress } from "../access-plan.js";
import type { AccessContext } from "./access-shape.js";
import { WrittenBytes } from "./written-bytes.js";

// A tiled kernel makes many LDS loads through one address register, with different offsets. One summary of that
// register shows that they are all safe and regular, and they then fuse with the arithmetic around them.

/** Addresses with one of these bits are negative, huge or not whole words. */
const ODD_BITS = ~0xffffc;
/** In place of the highest address, if the register does not have the pattern. It lies beyond any LDS. */
const NO_PATTERN = 1 << 30;

const stepOf = (pattern: Pattern): number => (pattern === Pattern.neighbours ? 4 : 0);

/** Notes which patterns each load has had whenever the interpreter ran it. */
export const PATTERN_PROFILER: Check = {
  access(wave: Wave, _site: Site, step: AccessStep, { lanes }: LaneAccesses): void {
    if (step.patterns === 0) return;
    const address = plainLdsAddress(step);
    if (!address || lanes.length < wave.size) {
      step.patterns = 0;
      return;
    }
    const lastOffset = wave.scalar(Field.ldsBytes) - step.bytes;
    for (const { lane, offset } of lanes) {
      const distance = offset - lanes[lane & -CHUNK_LANES].offset;
      if (distance !== 0) step.patterns &= ~Pattern.oneAddress;
      if (distance !== 4 * (lane % CHUNK_LANES) || step.bytes !== 4) step.patterns &= ~Pattern.neighbours;
      if ((offset - address.displacement) & ODD_BITS || offset > lastOffset) step.patterns = 0;
    }
  },
};

/** Takes the address of a row, and that of room for a list of its chunks. Gives its highest word. */
export const SUMMARY_SIGNATURE = signature([Type.i32, Type.i32]);
const [ROW, LIST] = [0, 1];
/** The list has the first address of each chunk that repeats no nearby one, and ends with -1. */
export const CHUNK_LIST_BYTES = 4 * (64 / CHUNK_LANES + 1);
/** In chunks. Tiles are mostly 16 or 32 lanes wide. */
const REPEAT_DISTANCES = [1, 4, 8];

export function emitSummary(code: WaveCode, pattern: Pattern, listsChunks: boolean): void {
  const splat = (value: number): WaveCode => code.i32(value).op(I32x4.splat);
  const steps = splat(stepOf(pattern)).i32(0).memory(V128.load, LANE_IDS).op(I32x4.mul).keep(Type.v128);
  const [highest, allBits, wrong] = [0, 0, 0].map((zero) => splat(zero).keep(Type.v128));
  const [at, addresses] = [code.get(ROW).keep(Type.i32), code.local(Type.v128)];
  code.loop((again) => {
    code.get(at).memory(V128.load).tee(addresses).get(highest).op(I32x4.maxU).set(highest);
    code.get(addresses).get(allBits).op(V128.or).set(allBits);
    code.get(at).memory(V128.load32Splat).get(steps).op(I32x4.add).get(addresses).op(V128.xor);
    code.get(wrong).op(V128.or).set(wrong);
    code.increase(at, CHUNK_BYTES).get(at).get(ROW).op(I32.sub).i32(code.rowBytes).op(I32.ne).brIf(again);
  });
  splat(ODD_BITS).get(allBits).op(V128.and).get(wrong).op(V128.or).op(V128.anyTrue);
  code.if(() => code.i32(NO_PATTERN).op(Op.return));
  if (listsChunks) emitChunkList(code);
  code.highestOf(highest);
}

function emitChunkList(code: WaveCode): void {
  const firsts: Local[] = [];
  for (let chunk = 0; chunk < code.waveSize / CHUNK_LANES; chunk++) {
    firsts.push(
      code
        .get(ROW)
        .memory(I32.load, chunk * CHUNK_BYTES)
        .keep(Type.i32),
    );
    code.block((repeats) => {
      for (const distance of REPEAT_DISTANCES.filter((one) => one <= chunk))
        code
          .get(firsts[chunk])
          .get(firsts[chunk - distance])
          .op(I32.eq)
          .brIf(repeats);
      code.get(LIST).get(firsts[chunk]).memory(I32.store).increase(LIST, 4);
    });
  }
  code.get(LIST).i32(-1).memory(I32.store);
}

/** Takes the wave, a list of chunks and a displacement. Gives 0 if a test fails. */
export const LISTED_TESTS_SIGNATURE = signature([Type.i32, Type.i32, Type.i32]);
const DISPLACEMENT = 2;

/** The tests must all be inline. */
export function emitListedTests(
  context: AccessContext,
  tests: readonly AccessTest[],
  bytes: number,
  pattern: Pattern,
  fail: Label,
): void {
  const { code, module } = context;
  const written = new WrittenBytes(context, { space: "lds", kind: "load", bytes, movesWrittenBits: false }, fail);
  const emitters = tests.flatMap((test) => test.inline?.(code, module) ?? []);
  const lanes = pattern === Pattern.neighbours ? CHUNK_LANES : 1;
  const start = code.scalar(Field.lds).get(DISPLACEMENT).op(I32.add).keep(Type.i32);
  const address = code.get(LIST).memory(I32.load).keep(Type.i32);
  code.loop((again) => {
    const first = { host: code.get(address).get(start).op(I32.add).keep(Type.i32), offset: 0 };
    written.emitNeighbours(first, lanes);
    for (const emit of emitters) spansOf(first, lanes * bytes).forEach(emit);
    code.increase(LIST, 4).get(LIST).memory(I32.load).tee(address).i32(0).op(I32.geS).brIf(again);
  });
  code.i32(1);
}
