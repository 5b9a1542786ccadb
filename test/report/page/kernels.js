// The runs whose pages the tests read.
import { readFileSync } from "node:fs";
import { profileCommand, TRITON_KERNELS } from "../../cli/triton-kernels.js";
import { saved } from "./support.js";

export const ADD_SOURCE = readFileSync("programs/kernels/missing-wait.s", "utf8");
export const ADD_LAUNCH = ["--launch", "programs/kernels/add.json"];
export const FIRST_LOAD = "global_load_b32 v1, v0, s[4:5]";
export const SECOND_LOAD = "global_load_b32 v2, v0, s[6:7]";
export const FAULT = "v_add_f32_e32 v1, v1, v2";

export const ATTENTION = profileCommand(TRITON_KERNELS.find(({ name }) => name === "flash_attention"));
export const GEMM = ["profile", "programs/gemm/0-first.s", "--launch", "programs/gemm/launch.json"];

/** Two launches of a kernel with a fault, whose loads lie `distance` instructions before their wait. */
export function farLoads(distance) {
  const source = ADD_SOURCE.replace("\ts_waitcnt vmcnt(1)", `.rept ${distance}\ns_nop 0\n.endr\n$&`);
  const { args } = JSON.parse(readFileSync(ADD_LAUNCH[1], "utf8"));
  const launches = [64, 32].map((size) => ({ groupSize: [size], args }));
  return ["profile", saved(`far-${distance}.s`, source), "--launch", saved("two.json", JSON.stringify({ launches }))];
}

/** An outer loop of three trips, with a part that lies after the end, around an inner one of four. */
const NEST = `
	s_mov_b32 s4, 3
outer:
	s_mov_b32 s5, 4
inner:
	s_sub_u32 s5, s5, 1
	s_cmp_lg_u32 s5, 0
	s_cbranch_scc1 inner
	s_branch apart
back:
	s_cbranch_scc1 outer
	s_endpgm
apart:
	s_sub_u32 s4, s4, 1
	s_cmp_lg_u32 s4, 0
	s_branch back
`;

export function nestedLoops() {
  const source = ADD_SOURCE.replace(/(?<=\nadd:).*s_endpgm/s, NEST);
  const launch = saved("nest.json", JSON.stringify({ groupSize: [32], args: Array(3).fill({ buffer: null }) }));
  return ["profile", saved("nest.s", source), "--launch", launch];
}
