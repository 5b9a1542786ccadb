import { test } from "uvu";
import * as assert from "uvu/assert";
import { execute } from "../../../support/execute.js";
import { modeOf } from "./formats.js";

// AMD's rocjitsu records FNV-1a digests of what cards give for all 65,536 sources (`transcendental_test.cpp`).

const SOURCES = 2 ** 16;
const [FNV_BASIS, FNV_PRIME] = [14695981039346656037n, 1099511628211n];

const DIGESTS = [
  ["v_log_f16", {}, 0xab561022e31ba143n],
  ["v_exp_f16", {}, 0x7a49d8175530c589n],
  ["v_log_f16", { ieee: false, flush: "both", saturate: true }, 0xf5160d9ac46aec29n],
  ["v_exp_f16", { ieee: false, flush: "both", saturate: true }, 0x689733bef391b6d8n],
];

const sweep = (mnemonic) => `
  ${mnemonic} v1, v0
  v_lshlrev_b32 v2, 1, v0
  global_store_b16 v2, v1, s[0:1]
  v_add_nc_u32 v0, 32, v0
  v_cmp_gt_u32 vcc_lo, ${SOURCES}, v0
  s_cbranch_vccnz -8`;

for (const [mnemonic, mode, digest] of DIGESTS) {
  test(`${mnemonic} in mode ${JSON.stringify(mode)} gives the cards' result for every source`, async () => {
    const { buffer } = await execute({
      engine: "jit",
      code: sweep(mnemonic),
      mode: modeOf(mode),
      buffers: { results: new Uint16Array(SOURCES) },
      scalars: (addressOf) => ({ 0: addressOf("results") % 2 ** 32, 1: Math.floor(addressOf("results") / 2 ** 32) }),
      vectors: { 0: (lane) => lane },
    });
    const results = [...new Uint16Array(buffer("results").buffer)];
    assert.is(
      results.reduce((hash, result) => BigInt.asUintN(64, (hash ^ BigInt(result)) * FNV_PRIME), FNV_BASIS),
      digest,
    );
  });
}

test.run();
