import { test } from "uvu";
import * as assert from "uvu/assert";
import { wavesan } from "./support.js";
import { profileCommand, TRITON_KERNELS } from "./triton-kernels.js";

for (const kernel of TRITON_KERNELS) {
  test(`${kernel.name} has the trips and the matrix cycles that its source gives, in JSON and in text`, () => {
    const command = profileCommand(kernel);
    const { status, report } = wavesan([...command, "--format", "json"]);
    assert.is(status, 0);
    const [{ loops, pipes, limit, lines }] = report.profiles;
    assert.equal(
      loops.map(({ line, trips }) => ({ line, trips })),
      [kernel.loop],
    );
    assert.is(pipes.matrix.busyCycles, kernel.matrixCycles);

    const rows = wavesan(command)
      .stdout.split("\n")
      .map((row) => row.trim().split(/ {2,}/));
    const rowWith = (cell) => rows.find((cells) => cells.some((each) => each.startsWith(cell)));
    const [{ cycles, trips, cyclesPerTrip }] = loops;
    const [, cyclesText, tripsText, , perTripText] = rowWith("loop 1 at");
    assert.equal([cyclesText, tripsText, perTripText].map(Number), [cycles, trips, cyclesPerTrip]);
    assert.is(Number(rowWith("matrix")[1]), kernel.matrixCycles);
    assert.is(Number(rowWith("kernel.py:")[1]), lines[0].cost);
    assert.ok(rowWith(limit.sentence));
  });
}

test("code from Triton's library is charged to the user's line, which names the chain", () => {
  const { report } = wavesan([...profileCommand(TRITON_KERNELS[2]), "--format", "json"]);
  const [{ lines }] = report.profiles;
  assert.equal([...new Set(lines.map(({ file }) => file))], ["kernel.py"]);
  // Line 26 calls tl.sum.
  const { inlined } = lines.find(({ line }) => line === 26);
  assert.ok(inlined.every(({ chain }) => chain.every(({ file }) => file.endsWith("standard.py"))));
});

test.run();
