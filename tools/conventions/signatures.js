// The calling conventions, and the arguments and results that each takes.

export const GLOBAL = "ptr addrspace(1)";
export const LOCAL = "ptr addrspace(3)";
export const CONSTANT = "ptr addrspace(4)";
export const PRIVATE = "ptr addrspace(5)";
export const RESOURCE = "ptr addrspace(8)";

export const DATA_TYPES = [
  "i32",
  "i32",
  "float",
  "i64",
  "i16",
  "half",
  "double",
  "<2 x half>",
  "<3 x i32>",
  "<4 x float>",
];
const POINTERS = [GLOBAL, GLOBAL, "ptr", LOCAL, CONSTANT];
const ODD_TYPES = ["i1", "i8", "<8 x i32>", "<32 x i32>", "{ i32, float }", "[3 x i64]"];

const STAGES = ["ps", "ps", "ps", "cs", "cs", "vs", "gs", "hs", "es", "ls"].map((stage) => `amdgpu_${stage}`);
const PLAIN = ["ccc", "ccc", "fastcc", "coldcc"];
export const CHAINS = ["amdgpu_cs_chain", "amdgpu_cs_chain_preserve"];
export const WHOLE_WAVE = "amdgpu_gfx_whole_wave";

export const isShader = (convention) => STAGES.includes(convention);
export const isChain = (convention) => CHAINS.includes(convention);
export const isPlain = (convention) => PLAIN.includes(convention);
export const isCallable = (convention) => isPlain(convention) || convention.startsWith("amdgpu_gfx");

/** llc refuses graphics code under HSA. */
export function chooseConvention(random, { os, generation }) {
  if (os === "hsa") return random.pick(["amdgpu_kernel", "amdgpu_kernel", "amdgpu_kernel", ...PLAIN]);
  return random.weighted([
    [2, "amdgpu_kernel"],
    [2, random.pick(PLAIN)],
    [3, "amdgpu_gfx"],
    [1, WHOLE_WAVE],
    [5, random.pick(STAGES)],
    [generation >= 10 ? 5 : 0, random.pick(CHAINS)],
  ]);
}

function chooseParameter(random, convention) {
  const isGraphicsEntry = isShader(convention) || isChain(convention);
  if (isCallable(convention) && random.chance(0.1)) {
    return { type: PRIVATE, attribute: isPlain(convention) && random.chance(0.5) ? "byval([8 x i32])" : "" };
  }
  const type = random.weighted([
    [5, random.pick(DATA_TYPES)],
    [4, random.pick(POINTERS)],
    [isGraphicsEntry ? 0 : 1, random.pick(ODD_TYPES)],
    [isGraphicsEntry ? 1 : 0.3, RESOURCE],
  ]);
  const mayBeScalar = convention !== "amdgpu_kernel" && !ODD_TYPES.includes(type);
  return { type, attribute: mayBeScalar && random.chance(type === RESOURCE ? 0.9 : 0.35) ? "inreg" : "" };
}

function chooseResult(random, convention) {
  if (convention === "amdgpu_kernel" || isChain(convention) || random.chance(0.5)) return "void";
  if (isShader(convention)) return random.pick(["float", "i32", "<4 x float>", "{ i32, float }", "half"]);
  return random.pick([...DATA_TYPES, ...ODD_TYPES, GLOBAL, "<64 x i32>"]);
}

export function chooseSignature(random, name, convention) {
  const parameters = Array.from({ length: random.below(6) }, () => chooseParameter(random, convention));
  if (convention === WHOLE_WAVE) parameters.unshift({ type: "i1", attribute: "" });
  return { name, convention, parameters, result: chooseResult(random, convention) };
}
