// What llc makes of every ordering and scope is clean, but for the wait that LLVM 22 drops after a write-back.
// ALL=1 adds -O0, callable functions with flat pointers, and the scopes other than work-group and agent.
import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fix, lint, load } from "#api/index.js";

const { ALL } = process.env;
const MODES = [
  ["gfx900", ""],
  ...["gfx90a", "gfx942"].flatMap((target) => ["-tgsplit", "+tgsplit"].map((feature) => [target, feature])),
  ...["gfx1030", "gfx1100", "gfx1200"].flatMap((target) => ["-cumode", "+cumode"].map((feature) => [target, feature])),
];
const LEVELS = ALL ? ["-O0", "-O2"] : ["-O2"];
const ONE_WAVE = ["singlethread", "wavefront"];
const SCOPES = ["workgroup", "agent", ...(ALL ? ["", "agent-one-as", ...ONE_WAVE] : [])];
const FORMS = [["amdgpu_kernel", "ptr addrspace(1)"], ...(ALL ? [["", "ptr"]] : [])];
const FENCES = ["acquire", "release", "acq_rel", "seq_cst"];

/** Each leaves what it found in %found. */
function operationsOf(scope, pointer) {
  const [flag, sync] = [`${pointer} %flag`, `syncscope("${scope}")`];
  const read = (order) => `%found = load atomic i32, ${flag} ${sync} ${order}, align 4`;
  const write = (order) => `store atomic i32 1, ${flag} ${sync} ${order}, align 4\n%found = add i32 %id, 0`;
  const swap = (order) => `%found = atomicrmw xchg ${flag}, i32 1 ${sync} ${order}`;
  const compare = (order) =>
    `%pair = cmpxchg ${flag}, i32 0, i32 1 ${sync} ${order} monotonic\n%found = extractvalue { i32, i1 } %pair, 0`;
  return [
    ...["monotonic", "acquire", "seq_cst"].map(read),
    ...["monotonic", "release", "seq_cst"].map(write),
    ...["monotonic", ...FENCES].flatMap((order) => [swap(order), compare(order)]),
    ...FENCES.flatMap((order) => [
      `${read("monotonic")}\nfence ${sync} ${order}`,
      `fence ${sync} ${order}\n${write("monotonic")}`,
    ]),
  ];
}

/** A volatile load leaves nothing pending, which is when LLVM 22 drops its wait. */
const SHAPES = [
  { drains: false, spins: false },
  { drains: true, spins: false },
  { drains: false, spins: true },
];

const define = (name, [convention, pointer], operation, { drains, spins }) => `
define ${convention} void @${name}(${pointer} %data, ${pointer} %flag) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [2 x i32], ${pointer} %data, i32 %id, i32 0
  %theirs = getelementptr i32, ${pointer} %mine, i32 1
  store i32 %id, ${pointer} %mine
  ${drains ? `%drained = load volatile i32, ${pointer} %theirs` : ""}
  br label %sync
sync:
  ${operation}
  %again = icmp eq i32 %found, 0
  ${spins ? "br i1 %again, label %sync, label %read" : "br label %read"}
read:
  %value = load i32, ${pointer} %theirs
  %sum = add i32 %value, %found
  store i32 %sum, ${pointer} %mine
  ret void
}`;

const SOURCE = FORMS.flatMap((form) =>
  SCOPES.flatMap((scope) =>
    operationsOf(scope, form[1]).flatMap((operation) =>
      // No other wave could end a loop that polls at the scope of one.
      SHAPES.filter(({ spins }) => !spins || !ONE_WAVE.includes(scope)).map((shape) => [form, operation, shape]),
    ),
  ),
)
  .map((parts, index) => define(`f${index}`, ...parts))
  .join("\n");

function compile(target, feature, level) {
  const flags = ["-mtriple=amdgcn-amd-amdhsa", `-mcpu=${target}`, `-mattr=${feature}`, level];
  return execFileSync("llc-22", flags, { input: SOURCE, encoding: "utf8", maxBuffer: 1 << 28 });
}

/** The functions whose text has a release after a write-back of the L2, with no wait between. */
function functionsWithDroppedWait(assembly) {
  const dropped = /buffer_wbl2 (sc0 )?sc1\n((?!.*vmcnt\(0\)).*\n)*?\s*(global|flat)_(atomic|store.* sc1)/;
  const functions = [...assembly.matchAll(/^(f\d+):(.*?)^\.Lfunc_end/gms)];
  return functions.filter(([, , body]) => dropped.test(body)).map(([, name]) => name);
}

async function findingsIn(assembly) {
  const { findings, skipped } = await lint(await load(assembly), { checks: ["stale-cache"] });
  assert.equal(skipped, []);
  return findings.map(({ kind, at }) => `${at.function} ${kind}`);
}

for (const [target, feature] of MODES) {
  for (const level of LEVELS) {
    test(`${target} ${feature} ${level}: only a dropped wait is reported, and fix puts it back`, async () => {
      const assembly = compile(target, feature, level);
      const faulty = functionsWithDroppedWait(assembly);
      assert.equal(
        await findingsIn(assembly),
        faulty.map((name) => `${name} write-back-not-awaited`),
      );
      // At -O0 LLVM drops no wait.
      if (target !== "gfx942" || level === "-O0") return;
      assert.ok(faulty.length > 0);
      assert.equal(functionsWithDroppedWait((await fix(assembly)).text), []);
    });
  }
}

test.run();
