// Every MFMA of every target, followed by each kind of user: our wait states against those of LLVM's hazard pass.
import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runPasses } from "#api/pass.js";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { AGPR0 } from "#isa/registers.js";
import { targetNamed } from "#isa/targets.js";
import { liftToMir } from "#passes/mir/lift.js";
import { printInstruction } from "#passes/mir/print-instruction.js";
import { Toolkit } from "#passes/toolkit.js";

const vector = (operand, register) => ({ ...operand, kind: "vector", register });

/** An MFMA with its result and operand C at these AGPRs. */
function placed(sample, result, operandC = result) {
  const { dst, src0, src1, src2 } = sample.operands;
  const isSparse = sample.mnemonic.includes("smfmac");
  const third = isSparse ? vector(src2, 40) : vector(dst, AGPR0 + operandC);
  const operands = { dst: vector(dst, AGPR0 + result), src0: vector(src0, 8), src1: vector(src1, 24), src2: third };
  return { ...sample, operands: { ...sample.operands, ...operands } };
}

function pairsOf(set) {
  const samples = set.opcodes().flatMap(({ mnemonic, sample }) => (/^v_s?mfmac?_[fi]/.test(mnemonic) ? [sample] : []));
  const peers = samples.filter(({ mnemonic }) => /16x16x(16_?f16|4_?f32|4_?f64)$/.test(mnemonic));
  const print = (...placing) => set.print(placed(...placing));
  const stores = set.target.accumulators === "unified" ? ["global_store_dword v0, a1, s[0:1]"] : [];
  return samples
    .filter(({ mnemonic }) => !mnemonic.includes("bf8"))
    .flatMap((sample) => {
      const users = [
        "v_accvgpr_read_b32 v0, a1",
        "v_accvgpr_write_b32 a1, v0",
        ...stores,
        print(sample, 0),
        ...peers.map((peer) => print(peer, 64, 2)),
      ];
      return [...users.map((user) => [print(sample, 0), user]), [print(sample, 64, 0), users[1]]];
    });
}

/** The wait states that the `s_nop`s of each function give, in assembly or in MIR. */
function waitStatesIn(text) {
  const nopsOf = (body) => [...body.matchAll(/s_nop (\d+)/gi)].reduce((sum, [, count]) => sum + Number(count) + 1, 0);
  return text
    .split(/^(?:name:\s+f\d+|f\d+:)$/m)
    .slice(1)
    .map(nopsOf);
}

for (const target of ["gfx908", "gfx90a", "gfx942", "gfx950"]) {
  test(`${target}: wait states after each MFMA equal LLVM's`, async () => {
    const pairs = pairsOf(await loadInstructionSet(targetNamed(target)));
    const source = pairs.map((pair, at) => `.type f${at},@function\nf${at}:\n${pair.join("\n")}\ns_endpgm\n`).join("");
    const builder = (await Toolkit.load(targetNamed(target))).builder(64);
    const mirOf = (line) => `    ${printInstruction(liftToMir(builder.fromText(line), builder))}\n`;
    const body = (pair) => [...pair, "s_endpgm"].map(mirOf).join("");
    const input = pairs.map((pair, at) => `---\nname: f${at}\nbody: |\n  bb.0:\n${body(pair)}...\n`).join("");
    const flags = [
      "-mtriple=amdgcn-amd-amdhsa",
      `-mcpu=${target}`,
      "-run-pass=post-RA-hazard-rec",
      "-x=mir",
      "-o",
      "-",
    ];
    const llvm = waitStatesIn(execFileSync("llc-22", flags, { input, encoding: "utf8", maxBuffer: 2 ** 26 }));
    const ours = waitStatesIn((await runPasses(["insert-wait-states"], source, { target })).output);
    assert.is(llvm.length, pairs.length);
    const differences = pairs.flatMap((pair, at) =>
      ours[at] === llvm[at] ? [] : `${pair}: ${ours[at]}, not ${llvm[at]}`,
    );
    assert.equal(differences, []);
  });
}

test.run();
