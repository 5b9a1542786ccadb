import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";

// Each exact result lies just beside a tie, so rounding the product or the sum first gives a neighbour.
const ROWS = [
  // (1 + 2^-12)^2 - 1 = 2^-11 + 2^-24
  {
    code: "v_fma_f32 v0, v2, v4, v6",
    vectors: { 2: 0x3f800800, 4: 0x3f800800, 6: 0xbf800000 },
    expected: [0x3a000400],
  },
  // (1 + 2^-12)^2 + 2^-60 = 1 + 2^-11 + 2^-24 + 2^-60, which a double rounds onto the tie
  {
    code: "v_fma_f32 v0, v2, v4, v6",
    vectors: { 2: 0x3f800800, 4: 0x3f800800, 6: 0x21800000 },
    expected: [0x3f801001],
  },
  // (1 + 2^-30)^2 - 1 = 2^-29 + 2^-60
  {
    code: "v_fma_f64 v[0:1], v[2:3], v[2:3], -1.0",
    vectors: { 2: 0x00400000, 3: 0x3ff00000 },
    expected: [0x00200000, 0x3e200000],
  },
];

const SCRIPT = `
  import { execute } from ${JSON.stringify(new URL("../../support/execute.js", import.meta.url).href)};
  const results = [];
  for (const row of JSON.parse(process.argv[1])) {
    const { vector } = await execute({ ...row, engine: "jit" });
    results.push(row.expected.map((_, register) => vector(register)[5]));
  }
  console.log(JSON.stringify(results));`;

for (const flags of process.arch === "x64" ? [[], ["--no-enable-fma3"]] : [[]]) {
  test(`translated code rounds a fused multiply-add once ${flags.length ? "on a CPU without FMA" : "on this CPU"}`, () => {
    const output = execFileSync(process.execPath, [
      ...flags,
      "--input-type=module",
      "-e",
      SCRIPT,
      JSON.stringify(ROWS),
    ]);
    assert.equal(
      JSON.parse(output),
      ROWS.map(({ expected }) => expected),
    );
  });
}

test.run();
