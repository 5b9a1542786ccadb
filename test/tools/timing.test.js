import { test } from "uvu";
import * as assert from "uvu/assert";
import { replay } from "../../tools/timing/replay.js";

const PAUSE = 1000;
const MOVE = "v_mov_b32_e32 v1, 0";
const LOAD = "global_load_b32 v2, v0, s[0:1]";
const LOAD_AND_WAIT = [
  [0, LOAD],
  [8, "s_waitcnt vmcnt(0)"],
];

/** A wave that pauses before its last instruction. */
function traceOf(instructions) {
  const issue = instructions.map(([pc], index) => [pc, index + (index === instructions.length - 1 ? PAUSE : 0)]);
  return { target: "gfx1100", instructions, traces: [{ waves: [{ simd: 0, start: 0, issue }] }] };
}

const between = (pc, text) => [
  [pc - 4, MOVE],
  [pc, text],
];
const PAUSES = [
  ["at a load", between(4, LOAD), "memory issue", true],
  ["at the start of a new line", between(128, MOVE), "first fetch", true],
  ["at an instruction that reaches into a new line", between(124, "v_mov_b32_e32 v1, 0x1234"), "first fetch", true],
  ["right after a wait for a load", [...LOAD_AND_WAIT, [12, MOVE]], "after a wait", true],
  ["later after that wait", [...LOAD_AND_WAIT, ...between(16, MOVE)], "unexplained", false],
  ["inside a line", between(64, MOVE), "unexplained", false],
];
for (const [place, instructions, cause, isReplayed] of PAUSES) {
  test(`a pause ${place} ${isReplayed ? "is left out of both spans" : "counts against the model"}`, async () => {
    const [{ real, model, pauses }] = await replay(traceOf(instructions));
    assert.equal([pauses, real < PAUSE, model < PAUSE], [[cause], isReplayed, true]);
  });
}

test.run();
