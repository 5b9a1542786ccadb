const dual = (name: string): string => `v_dual_${name} v0, v0, v1 :: v_dual_${name} v1, v2, v3`;
const mfma = (name: string, result: number, factor: number): string =>
  `v_mfma_${name} v[0:${result - 1}], v[16:${15 + factor}], v[16:${15 + factor}], 0`;
const smfmac = (name: string): string => `v_smfmac_${name} v[0:3], v[4:7], v[8:15], v16`;
const swmmac = (name: string, index = "v32"): string => `v_swmmac_${name} v[0:7], v[8:15], v[16:31], ${index}`;

/** By `Arithmetic.kind`: the instructions that are faster than some other of that kind, on the targets that have them. */
export const ARITHMETIC_AT_PEAK: Readonly<Record<string, readonly string[] | undefined>> = {
  "f64 vector": ["v_fma_f64 v[0:1], v[0:1], v[0:1], v[0:1]"],
  "f32 vector": ["v_fma_f32 v0, v0, v0, v0", "v_pk_fma_f32 v[0:1], v[0:1], v[0:1], v[0:1]", dual("fmac_f32")],
  "f16 vector": ["v_pk_fma_f16 v0, v0, v0, v0", dual("dot2acc_f32_f16")],
  "bf16 vector": ["v_pk_fma_bf16 v0, v0, v0, v0", dual("dot2acc_f32_bf16")],
  "f64 matrix": [mfma("f64_16x16x4f64", 8, 2)],
  "f16 matrix": [
    mfma("f32_16x16x16_f16", 4, 2),
    mfma("f32_16x16x32_f16", 4, 4),
    "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[8:15], 0",
  ],
  "bf16 matrix": [
    mfma("f32_16x16x16bf16_1k", 4, 2),
    mfma("f32_16x16x32_bf16", 4, 4),
    "v_wmma_f32_16x16x32_bf16 v[0:7], v[8:15], v[8:15], 0",
  ],
  "i8 matrix": [
    mfma("i32_16x16x32_i8", 4, 2),
    mfma("i32_16x16x64_i8", 4, 4),
    "v_wmma_i32_16x16x64_iu8 v[0:7], v[8:15], v[8:15], 0",
  ],
  "i4 matrix": ["v_wmma_i32_16x16x32_iu4 v[0:7], v[8:9], v[8:9], 0"],
  "fp8 matrix": [mfma("f32_16x16x128_f8f6f4", 4, 8), "v_wmma_f32_16x16x128_fp8_fp8 v[0:7], v[8:23], v[8:23], 0"],
  "sparse f16 matrix": [smfmac("f32_16x16x64_f16"), swmmac("f32_16x16x64_f16")],
  "sparse bf16 matrix": [smfmac("f32_16x16x64_bf16"), swmmac("f32_16x16x64_bf16")],
  "sparse i8 matrix": [smfmac("i32_16x16x128_i8"), swmmac("i32_16x16x128_iu8", "v[32:33]")],
  "sparse i4 matrix": ["v_swmmac_i32_16x16x64_iu4 v[0:7], v[8:9], v[16:19], v32"],
  "sparse fp8 matrix": [smfmac("f32_16x16x128_fp8_fp8"), swmmac("f32_16x16x128_fp8_fp8", "v[32:33]")],
};
