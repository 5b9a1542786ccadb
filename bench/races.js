// Times racy launches against their mended twins, and against a tenth of their size, after `npm run build`.
//   node bench/races.js [KERNEL...]
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { saved } from "./compare/scratch.js";
import { COMMAND } from "./compare/wavesan.js";

const SOURCE = fileURLToPath(new URL("races/kernels.hip", import.meta.url));
const KERNELS = ["histogram", "in_place", "one_among_many", "tiles", "last_group"];
const GROUPS = 4096;
const GROUP_SIZE = 256;
const RUNS = Number(process.env.RUNS ?? 3);
const GOALS = { overTwin: 5, tenfold: 12 };

function seconds(kernel, groups, isRacy) {
  const count = groups * GROUP_SIZE;
  const buffers = [
    { count, fill: "random" },
    { count: count + 1, fill: 0 },
  ];
  const args = buffers.map((buffer) => ({ buffer: { dtype: "u32", ...buffer } }));
  const launch = saved("launch.json", JSON.stringify({ kernel, groups, groupSize: GROUP_SIZE, args }));
  const flags = ["--target", "gfx1100", "--launch", launch, "--threads", "1", "--format", "json"];
  const command = [COMMAND, "run", SOURCE, ...flags, "--", `-DRACY=${Number(isRacy)}`];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  if (status !== Number(isRacy)) throw new Error(`${kernel} ended with ${status}\n${stderr}${stdout}`);
  return JSON.parse(stdout).stats.seconds;
}

let missesGoal = false;
for (const kernel of process.argv.length > 2 ? process.argv.slice(2) : KERNELS) {
  const rounds = Array.from({ length: RUNS }, () => [
    seconds(kernel, GROUPS, false),
    seconds(kernel, GROUPS, true),
    seconds(kernel, 10 * GROUPS, false),
    seconds(kernel, 10 * GROUPS, true),
  ]);
  const [mended, racy, largeMended, largeRacy] = rounds[0].map((_, index) =>
    Math.min(...rounds.map((round) => round[index])),
  );
  const [overTwin, largeOverTwin, tenfold] = [racy / mended, largeRacy / largeMended, largeRacy / racy];
  missesGoal ||= Math.max(overTwin, largeOverTwin) > GOALS.overTwin || tenfold > GOALS.tenfold;
  console.log(
    `${kernel.padEnd(16)} ${racy.toFixed(2)} s, ${overTwin.toFixed(1)} x its twin;`,
    `ten times the size: ${tenfold.toFixed(1)} x that, ${largeOverTwin.toFixed(1)} x its twin`,
  );
}
console.log(`goals: at most ${GOALS.overTwin} x the twin, and ${GOALS.tenfold} x for ten times the size`);
process.exitCode = Number(missesGoal);
