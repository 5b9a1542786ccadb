// Gives one seed's module to `lint` as IR and as llc's assembly, and each of its functions to a guessed launch.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { lint } from "#api/lint.js";
import { load } from "#api/program.js";
import { run } from "#api/run.js";
import { readInput } from "#cli/input.js";
import { Random } from "#fuzz/random.js";
import { llvmFaultBehind } from "./llvm-faults.js";
import { writeModule } from "./module.js";

const LLC_MILLISECONDS = 20_000;
/** Far fewer than a guess is given, since many functions never end. */
const maxInstructions = 30_000;
/** A run cannot go on without the code of a declaration, or beyond that limit. Its findings count all the same. */
const FAIR_ENDS = /which is not defined; link with a definition|did not finish in|loop that never ends|wave is blocked/;

/** Nothing, if llc refuses the module or crashes on it. */
function outputOfLlc(file, { processor, flags }, type) {
  const options = {
    encoding: "utf8",
    timeout: LLC_MILLISECONDS,
    env: { ...process.env, LLVM_DISABLE_SYMBOLIZATION: "1" },
  };
  const { status, stdout, error } = spawnSync(
    "llc-22",
    [...flags, `-mcpu=${processor}`, `-filetype=${type}`, file, "-o", "-"],
    options,
  );
  if (error && error.code !== "ETIMEDOUT") throw error;
  return status === 0 ? stdout : undefined;
}

/** Each finding of a check, and its refusal if it has one. */
async function complaintsOf(way, check) {
  try {
    const { findings, error, skipped = [] } = await check();
    const reasons = [
      ...skipped.map(({ name, reason }) => `${name}: ${reason}`),
      ...(error && !FAIR_ENDS.test(error.message) ? [error.message] : []),
    ];
    return [
      ...findings.map((finding) => ({
        way,
        finding,
        text: `${finding.at.function}: ${finding.message} [${finding.kind}]`,
      })),
      ...reasons.slice(0, 1).map((text) => ({ way, text })),
    ];
  } catch (error) {
    return [{ way, text: error.message }];
  }
}

/** Writes the module to `folder`, with the command that compiles it as its first line. */
export async function trial(seed, folder) {
  const { setting, functions, text } = writeModule(new Random(seed));
  const { processor: target, flags } = setting;
  const file = join(folder, `${seed}.ll`);
  writeFileSync(file, `; RUN: llc -mcpu=${target} ${flags.join(" ")} < %s\n${text}`);
  const refused = { seed, file, functions: [], complaints: [] };
  const assembly = outputOfLlc(file, setting, "asm");
  if (assembly === undefined) return refused;

  const input = readInput(file, flags, { target });
  // llc prints some instructions that it cannot encode.
  if (
    await input.then(
      () => false,
      () => outputOfLlc(file, setting, "obj") === undefined,
    )
  )
    return refused;
  const complaints = [
    ...(await complaintsOf("lint", async () => lint((await input).program, { allowEmpty: true }))),
    ...(await complaintsOf("lint of assembly", async () => lint(await load(assembly, { target })))),
  ];
  for (const { name } of functions) {
    // llc drops an internal function that nothing calls.
    if (!assembly.includes(`\n${name}:`)) continue;
    complaints.push(
      ...(await complaintsOf(`run of ${name}`, async () =>
        run((await input).program, { kernel: name, maxInstructions }),
      )),
    );
  }
  const module = { setting, functions, text, assembly };
  return {
    seed,
    file,
    functions,
    complaints: complaints.map((each) => ({ ...each, llvmFault: llvmFaultBehind(each, module) })),
  };
}
