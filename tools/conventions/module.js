// Writes a module such as LLVM's tests hold: a few small functions, of whatever conventions the OS allows.
import { Body } from "./body.js";
import { chooseSetting } from "./setting.js";
import { chooseConvention, chooseSignature, isCallable, isChain, isShader } from "./signatures.js";
import { CALLS, call, calleesOf, chainCall } from "./statements/calls.js";
import { CONTROL, endlessLoop } from "./statements/control.js";
import { INTRINSICS } from "./statements/intrinsics.js";
import { MEMORY } from "./statements/memory.js";

const STATEMENTS = [...MEMORY, ...CONTROL, ...CALLS, ...INTRINSICS];
const ATTRIBUTES = ['"frame-pointer"="all"', "noinline", "norecurse", "nounwind", "optsize", '"stackrealign"'];

function writeStatements(body, most) {
  for (let left = body.random.between(body.depth > 0 ? 1 : 0, most); left > 0; left--) {
    const suited = STATEMENTS.filter(({ suits }) => suits?.(body) ?? true);
    body.random.weighted(suited.map(({ weight, write }) => [weight, write]))(body, () => writeStatements(body, 2));
  }
}

function writeStart(body) {
  const { convention, random } = body;
  if (isChain(convention) && random.chance(0.3)) body.intrinsic("i1", "amdgcn.init.whole.wave");
  if (isShader(convention) && random.chance(0.1)) body.intrinsic("void", "amdgcn.init.exec", "i64 -1");
}

function writeEnd(body) {
  const { random, convention, setting } = body;
  const { result } = body.signature;
  const leave = (value) => body.emit(result === "void" ? "ret void" : `ret ${result} ${value ?? body.value(result)}`);
  const tails = isCallable(convention) ? calleesOf(body).filter((callee) => callee.result === result) : [];
  const mayChain = isChain(convention) || (convention === "amdgpu_cs" && setting.generation >= 10);
  function endProgram() {
    body.intrinsic("void", "amdgcn.endpgm");
    body.emit("unreachable");
  }
  random.weighted([
    [10, leave],
    [0.7, () => body.emit("unreachable")],
    [0.3, endProgram],
    [0.3, () => endlessLoop(body, () => writeStatements(body, 1))],
    [tails.length > 0 ? 8 : 0, () => leave(call(body, random.pick(tails), "tail "))],
    [mayChain ? 20 : 0, () => chainCall(body)],
  ])();
}

const headOf = ({ convention, result, name, parameters }) =>
  `${convention} ${result} @${name}(${parameters.map(({ type, attribute }, index) => `${type} ${attribute} %a${index}`).join(", ")})`;

function writeFunction(random, module, signature) {
  const body = new Body(random, module, signature);
  writeStart(body);
  writeStatements(body, 5);
  writeEnd(body);
  const linkage = isCallable(signature.convention) ? random.pick(["", "", "", "hidden ", "internal "]) : "";
  const attributes = [
    ...ATTRIBUTES.filter(() => random.chance(0.1)),
    ...(module.setting.hasDynamicVgprs ? ['"amdgpu-dynamic-vgpr-block-size"="16"'] : []),
  ];
  const head = `define ${linkage}${headOf(signature)} ${attributes.join(" ")} {`;
  return [head, "entry:", ...body.entryLines, ...body.lines, "}"].join("\n");
}

export function writeModule(random) {
  const setting = chooseSetting(random);
  const signatureOf = (name) => chooseSignature(random, name, chooseConvention(random, setting));
  const defined = Array.from({ length: random.between(1, 4) }, (_, index) => signatureOf(`f${index}`));
  const declared = ["outside0", "outside1"].map(signatureOf).filter(({ convention }) => isCallable(convention));
  const chainTargets = [
    "@outside_chain",
    ...defined.filter(({ convention }) => isChain(convention)).map(({ name }) => `@${name}`),
  ];
  const definitions = defined.map((signature) => {
    // Few functions call themselves.
    const others = defined.filter((other) => other !== signature || random.chance(0.1));
    const callees = [...others, ...declared].filter(({ convention }) => isCallable(convention));
    return writeFunction(random, { setting, callees, chainTargets }, signature);
  });
  const text = [
    "@near = internal addrspace(3) global [64 x i32] poison",
    "@far = internal addrspace(3) global [64 x i32] poison",
    "declare amdgpu_cs_chain void @outside_chain()",
    ...declared.map((signature) => `declare ${headOf(signature)}`),
    ...definitions,
    "",
  ].join("\n\n");
  return { setting, functions: defined, text };
}
