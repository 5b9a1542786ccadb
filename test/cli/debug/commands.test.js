import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { WavesanError } from "#isa/errors.js";
import { RULES } from "#isa/finding.js";
import { wavesan } from "../support.js";
import { open } from "./support.js";

const TOUR = ["test/cli/debug/fixtures/tour.s", "test/cli/debug/fixtures/tour.json"];
const MISSING_WAIT = ["programs/kernels/missing-wait.s", "programs/kernels/add.json"];
const BLOCK_SUM = ["programs/kernels/block-sum-gfx942.hsaco", "programs/kernels/block-sum.json"];

/** A wave, and the line of tour.s that it is about to run. */
const at = (wave, line) => new RegExp(`^wave ${wave}, \\S+tour.s:${line}:`, "m");

const ROWS = [
  ["breaks at a function", "b twice; c", at("0.1", 5)],
  ["breaks at a local label", "b .Lloop; c", at("0.1", 25)],
  ["breaks at the first instruction", "b tour; run", at("0.0", 14)],
  ["breaks at the next line that has code", "b tour.s:8; c", at("0.0", 14)],
  ["breaks at an address", "b *tour+8; c", at("0.0", 15)],
  ["stops each wave at a breakpoint", "b 17; c; c", at("0.1", 17)],
  ["passes a count of breakpoints", "b 17; c 3", at("1.0", 17)],
  ["breaks in one wave", "b 17 wave 2.1; c", at("2.1", 17)],
  ["breaks on a scalar condition", "b 27 if s38 == 2; c; p/d s38", "s38 = 2"],
  ["breaks if any active lane meets a condition", "b 17 if v0 > 62; c", at("0.1", 17)],
  ["breaks on a float condition", "b 31 if v4[0] < 0.2; c", at("0.1", 31)],
  ["forgets a temporary breakpoint", "tb 17; c; c", /finished.*no findings, 1 of 1 expectation met/],
  ["deletes a breakpoint", "b 15; b 17; d 1; c", at("0.0", 17)],
  ["passes a disabled breakpoint", "b 15; b 17; dis; en 2; c", at("0.0", 17)],
  ["steps only the chosen wave", "w 1; s 3; w 0", at("0.0", 14)],
  ["lets the other waves reach a barrier", "s 7", at("0.0", 21)],
  ["shows a wave that waits at a barrier", "b 20 wave 1; c; i waves", /0\.0 .* at a barrier .*tour.s:20:/],
  ["steps into a call", "s 11", at("0.0", 5)],
  ["steps over a call", "n 11", at("0.0", 26)],
  ["finishes a call", "s 12; fin", at("0.0", 26)],
  ["shows the calls", "s 12; bt", /^#0 .*:6:.* twice .*\n#1 .*:25:.* tour .*s_call_b64/],
  ["goes to another wave when one ends", "n 99", /Wave 0\.0 has ended.\nwave 0\.1/],
  ["steps back into a call", "n 11; rs", at("0.0", 7)],
  ["steps back over a call", "n 11; rn", at("0.0", 25)],
  ["goes back to the call", "s 13; rf", at("0.0", 25)],
  ["undoes a write", "s 2; rsi; p v40", "v40 = unset in every lane"],
  ["undoes a store", "c; rs 2; x/d arg0+512", "arg0+512:  0"],
  ["goes back to the last hit", "c; b 27 wave 1.0; rc; rc; p/d s38", "s38 = 2"],
  ["goes back to the start", "n 11; rc", /start of the run/],
  ["goes on to a later work-group", "w 2.1", at("2.1", 14)],
  ["goes back to an earlier work-group", "c; w 1.0; p/d s2", "s2 = 1"],
  ["prints lanes", "w 1; p/d v0[1:3]", "v0 =\n  [1]  33  34  35"],
  ["prints a float briefly", "b 31; c; p/f v4[0]", "v4[0] = 0.1"],
  ["prints packed halves", "b 31; c; p/f16 $v3[0]", "v3[0] = {-2, 1}"],
  ["marks unset and inactive lanes", "b 34; c; p/d v5[0:1]", /-1 +\(unset\)$/],
  ["marks unset digits", "b 34; c; p v6[0]", "v6[0] = 0x????1234"],
  ["warns of a load in flight", "s; p s[36:37]", /may not have arrived: s_load_b64/],
  ["shows written and unset LDS", "s 4; x/3d lds+120", /^lds\+120: +30 +31 +unset$/],
  ["shows one lane's scratch", "s 5; x/2d scratch[7]", /^scratch\[7\]\+0: +unset +7$/],
  ["adds registers to an address", "b 37 wave 0; c; x/u s[36:37] + v40[2]", "arg0+8:  272"],
  ["stops at the end of a buffer", "x/9xg arg0+760", "arg0+760:  0x0000000000000000\n(arg0 has 768 bytes)"],
  [
    "lists each counter",
    "s 5; i counters",
    /lgkmcnt: 2 .*\n.*ds_store.*\n.*s_load.*\n.*\nvscnt: 1 .*\n.*scratch_store/,
  ],
  ["lists source around the wave", "s; l", /^=> 15 +v_lshlrev_b32/m],
  ["lists on", "l 1; l", /^ +11 +\.p2align 8/],
  ["disassembles", "disas twice", /^twice:\n.*<\+0> +s_waitcnt/],
  ["explains a command", "help rc", /^reverse-continue/],
  ["takes a comment", "s 2 # twice", at("0.0", 16)],
];

for (const [behaviour, commands, expected] of ROWS) {
  test(behaviour, async () => {
    const output = await (await open(...TOUR)).say(commands);
    if (typeof expected === "string") assert.is(output, expected);
    else assert.match(output, expected, output);
  });
}

const MISTAKES = [
  ["contineu", 'did you mean "continue"'],
  ["rev", "could be reverse-continue"],
  ["b twise", 'did you mean "twice"'],
  ["b 900", "no code at or after line 900"],
  ["b other.s:3", "unknown source file"],
  ["b *tour+2", "no instruction starts at"],
  ["b 17 if", "is not a condition"],
  ["b finding missing-wat", 'did you mean "missing-wait"'],
  ["d 4", "no breakpoint 4"],
  ["s -1", "not a count"],
  ["fin", "not inside a call"],
  ["rs", "first instruction"],
  ["w 2", "no wave 2"],
  ["w 3.0", "does not run a work-group 3"],
  ["p a0", "has no register a0"],
  ["p v1[32]", "no lane 32"],
  ["p/q v0", "unknown format"],
  ["p/g v0", "does not divide"],
  ["x 0", "no buffer holds"],
  ["x lds+256", "out of bounds"],
  ["x s[50:51]", "is unset"],
  ["x/99999999 arg0", "at most"],
  ["run now", "takes no arguments"],
];

test("explains a bad command, and stays where it was", async () => {
  const { say } = await open(...TOUR);
  for (const [command, expected] of MISTAKES) {
    const error = await say(command).catch((thrown) => thrown);
    assert.instance(error, WavesanError, command);
    assert.match(error.message, expected, error.message);
  }
  assert.match(await say("w"), at("0.0", 14));
});

test("stops before a missing wait, with the load still in flight", async () => {
  const { say } = await open(...MISSING_WAIT);
  assert.match(await say("b finding; c"), /\[missing-wait\][\s\S]*=> v_add_f32/);
  assert.match(await say("i counters"), /^vmcnt: 1 in flight\n +until vmcnt\(0\) +global_load_b32 v2/);
  assert.match(await say("c"), /^The run has finished.*1 finding/);
  assert.match(await say("rc"), /\[missing-wait\][\s\S]*=> v_add_f32/);
});

for (const rule of RULES.filter((name) => existsSync(`programs/rules/${name}/faulty.s`))) {
  test(`breaks at a finding of ${rule}`, async () => {
    const { say } = await open(`programs/rules/${rule}/faulty.s`, `programs/rules/${rule}/launch.json`);
    const output = await say(`break finding ${rule}; continue`);
    assert.match(output, `[${rule}]`);
    assert.match(output, rule === "deadlock" ? "Every unfinished wave is blocked" : "Stopped at breakpoint 1");
  });
}

test("steps by source line both ways", async () => {
  const { say } = await open(...BLOCK_SUM);
  const first = await say("b block-sum.cl:7; c; d; s");
  const second = await say("s");
  assert.not.equal(second, first);
  assert.is(await say("rs"), first);
});

test("carries buffers through several launches, and goes back across them", async () => {
  const { args, ...grid } = JSON.parse(readFileSync(TOUR[1], "utf8"));
  const launch = { ...grid, launches: [{ args }, { args }] };
  const { say } = await open(...TOUR, { launch });
  assert.match(await say("c"), "2 of 2 expectations met");
  assert.match(await say("b 36 wave 0.0; rc; x/d launch1.arg0"), /: +0$/);
  assert.match(await say("x/d launch0.arg0"), /: +256$/);
  assert.match(await say("rc; x/d launch0.arg0"), /: +0$/);
});

test("gives the right result in any order of waves, and the same state after a step there and back", async () => {
  const moves = fc.constantFrom("w 0", "w 1", "s", "s 3", "n 2", "n 4", "si 2");
  const state = "i waves; p v1 v2 v40 s38; x/64 lds; i counters".split(";");
  const property = fc.asyncProperty(fc.array(moves, { maxLength: 6 }), async (commands) => {
    const { say, session } = await open(...TOUR);
    const snapshot = () => Promise.all(state.map(say));
    for (const command of commands) await say(command);
    if (session.wave.status === "ready") {
      const before = await snapshot();
      await say("si; rsi");
      assert.equal(await snapshot(), before);
    }
    assert.match(await say("c"), "no findings, 1 of 1 expectation met");
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test("stops when it is interrupted", async () => {
  const { shell } = await open(...TOUR);
  assert.is((await shell.execute("c", AbortSignal.abort()))[0], "Interrupted.");
});

test("takes commands from a pipe, goes on after a bad one, and exits with 1 after a finding", () => {
  const input = "\uFEFFnonsense\r\n\r\nbreak finding\r\ncontinue\r\nquit\r\nhelp\r\n";
  const { status, stdout, stderr } = wavesan(["debug", MISSING_WAIT[0], "--launch", MISSING_WAIT[1]], { input });
  assert.match(stderr, /^error: unknown command "nonsense"/);
  assert.match(stdout, /=> v_add_f32.*\n\(wavesan\) quit\n$/);
  assert.is(status, 1);
});

test("takes the code from standard input and commands from --ex", () => {
  const args = ["debug", "-", "--launch", TOUR[1], "--ex", "list", "--ex", "c"];
  const { status, stdout } = wavesan(args, { input: readFileSync(TOUR[0]) });
  assert.match(stdout, /<\+8> +v_lshlrev_b32[\s\S]*no findings/);
  assert.is(status, 0);
});

test.run();
