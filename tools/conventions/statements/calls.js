import { isChain, isPlain, isShader, WHOLE_WAVE } from "../signatures.js";

/** llc lets graphics code call only graphics functions, and a preserving chain function none. */
function mayCall({ convention }, callee) {
  if (convention === "amdgpu_cs_chain_preserve") return false;
  const isGraphics = isShader(convention) || isChain(convention);
  return callee.convention.startsWith("amdgpu_gfx") || (isPlain(callee.convention) && !isGraphics);
}

export const calleesOf = (body) => body.module.callees.filter((callee) => mayCall(body, callee));

const argumentsFor = (body, parameters) =>
  parameters.map(({ type, attribute }) => `${type} ${attribute} ${body.value(type)}`);

export function call(body, { name, convention, parameters, result }, prefix = "") {
  const target = body.random.chance(0.15) ? body.value("ptr") : `@${name}`;
  const text =
    convention === WHOLE_WAVE
      ? `call ${result} (ptr, ...) @llvm.amdgcn.call.whole.wave(${[`ptr @${name}`, ...argumentsFor(body, parameters.slice(1))].join(", ")})`
      : `call ${convention} ${result} ${target}(${argumentsFor(body, parameters).join(", ")})`;
  return result === "void" ? body.emit(prefix + text) : body.define(result, prefix + text);
}

/** The end of a compute shader or chain function that hands its wave on. */
export function chainCall(body) {
  const { random, setting, signature } = body;
  // A preserving function may pass no more VGPRs than it was given.
  const given = signature.parameters.find(
    ({ attribute, type }) => attribute !== "inreg" && type !== "i16" && type !== "half",
  );
  const vectors = given ? body.typed(given.type) : "{} poison";
  const mask = `i${setting.waveSize}`;
  const uniform = signature.parameters.findIndex(({ attribute, type }) => attribute === "inreg" && type === "ptr");
  const target = uniform >= 0 && random.chance(0.7) ? `%a${uniform}` : random.pick(body.module.chainTargets);
  const operands = [`ptr ${target}`, `${mask} ${random.pick([-1, 15])}`, "<3 x i32> inreg zeroinitializer", vectors];
  const flags = setting.hasDynamicVgprs ? ["i32 1", "i32 inreg 32", "i32 inreg -1", "ptr @outside_chain"] : ["i32 0"];
  const type = `void (ptr, ${mask}, <3 x i32>, ${given?.type ?? "{}"}, i32, ...)`;
  body.emit(`call ${type} @llvm.amdgcn.cs.chain(${[...operands, ...flags].join(", ")})`);
  body.emit("unreachable");
}

/** Those that the conventions treat apart: arguments, the return address, and both ends of each saved range. */
const CLOBBERED = [
  "s4",
  "s20",
  "s30",
  "s31",
  "s34",
  "s35",
  "s40",
  "s48",
  "s63",
  "s64",
  "s90",
  "vcc",
  "v0",
  "v7",
  "v8",
  "v31",
  "v39",
  "v40",
  "v47",
  "v100",
];

function clobber(body) {
  const { random, setting } = body;
  const choices = setting.target.accumulators === "none" ? CLOBBERED : [...CLOBBERED, "a0", "a32", "a40"];
  const names = [...new Set(Array.from({ length: random.between(1, 5) }, () => random.pick(choices)))];
  const writes = names.flatMap((name) => (/^[sv]\d/.test(name) ? `${name[0]}_mov_b32 ${name}, 1` : []));
  const text = random.chance(0.5) ? writes.join("\\0A") : "; clobber";
  body.emit(`call void asm sideeffect "${text}", "${names.map((name) => `~{${name}}`).join(",")}"()`);
}

/** Leaves so few registers that live values spill. */
function pressure(body) {
  const [file, type, first, count] = body.random.pick([
    ["s", "<4 x i32>", 36, 60],
    ["v", "<4 x float>", 0, 64],
  ]);
  const kept = [0, 1, 2].map(() => body.define(type, `call ${type} asm sideeffect "; def $0", "=${file}"()`));
  const names = Array.from({ length: count }, (_, index) => `~{${file}${first + index}}`);
  body.emit(`call void asm sideeffect "", "${names.join(",")}"()`);
  for (const name of kept) body.emit(`call void asm sideeffect "; use $0", "${file}"(${type} ${name})`);
}

export const CALLS = [
  {
    weight: 8,
    write: (body) => call(body, body.random.pick(calleesOf(body))),
    suits: (body) => calleesOf(body).length > 0,
  },
  { weight: 3, write: clobber },
  { weight: 1, write: pressure },
];
