import { CONSTANT, DATA_TYPES, GLOBAL, isShader, LOCAL, PRIVATE, RESOURCE } from "../signatures.js";

const SCOPES = ["", 'syncscope("agent")', 'syncscope("workgroup")', 'syncscope("wavefront")', 'syncscope("one-as")'];

function address(body, spaces) {
  const space = body.random.pick(spaces);
  const base = body.value(space);
  if (space === PRIVATE || body.random.chance(0.5)) return `${space} ${base}`;
  return `${space} ${body.define(space, `getelementptr i32, ${space} ${base}, ${body.typed("i32")}`)}`;
}

function copy(body) {
  const type = body.random.pick(DATA_TYPES);
  const value = body.define(type, `load ${type}, ${address(body, [GLOBAL, "ptr", LOCAL, CONSTANT, PRIVATE])}`);
  const volatile = body.random.chance(0.4) ? "volatile " : "";
  body.emit(`store ${volatile}${type} ${value}, ${address(body, [GLOBAL, "ptr", LOCAL, PRIVATE])}`);
}

/** Stores to a slot that the input chooses, which may lie outside the object. */
function fill(body, object) {
  const slot = body.fresh("%slot");
  const index = body.random.chance(0.5) ? body.typed("i32") : "i32 0";
  body.emit(`${slot} = getelementptr i32, ${PRIVATE} ${object}, ${index}`);
  body.emit(`store volatile ${body.typed("i32")}, ${PRIVATE} ${slot}`);
  body.define("i32", `load volatile i32, ${PRIVATE} ${object}`);
}

function stackObject(body) {
  const { random } = body;
  fill(body, body.stackObject(`[${random.pick([4, 17, 64, 1100, 5000])} x i32]`, random.pick([4, 4, 16, 128])));
}

function dynamicAlloca(body) {
  const object = body.fresh("%dynamic");
  const count = body.random.chance(0.7) ? body.typed("i32") : "i32 16";
  body.emit(`${object} = alloca i32, ${count}, align ${body.random.pick([4, 4, 64])}, addrspace(5)`);
  fill(body, object);
}

function flatPointerToStack(body) {
  const pointer = body.define("ptr", `addrspacecast ${PRIVATE} ${body.stackObject("[16 x i32]")} to ptr`);
  body.emit(`store volatile ${body.typed("i32")}, ptr ${pointer}`);
}

function atomic(body) {
  const { random } = body;
  const place = address(body, [GLOBAL, "ptr", LOCAL]);
  const scope = random.pick(SCOPES);
  const order = random.pick(["monotonic", "acq_rel", "seq_cst"]);
  random.pick([
    () =>
      body.define(
        "i32",
        `atomicrmw ${random.pick(["add", "umax", "xchg", "nand"])} ${place}, ${body.typed("i32")} ${scope} ${order}`,
      ),
    () => body.define("float", `atomicrmw fadd ${place}, ${body.typed("float")} ${scope} ${order}`),
    () => body.define("{ i64, i1 }", `cmpxchg ${place}, ${body.typed("i64")}, i64 7 ${scope} ${order} monotonic`),
    () => body.define("i32", `load atomic i32, ${place} ${scope} acquire, align 4`),
    () => body.emit(`store atomic ${body.typed("i32")}, ${place} ${scope} release, align 4`),
  ])();
}

function fence(body) {
  body.emit(`fence ${body.random.pick(SCOPES)} ${body.random.pick(["acquire", "release", "seq_cst"])}`);
}

function buffer(body) {
  const type = body.random.pick(["float", "i32", "<4 x float>", "i16"]);
  const place = [body.typed(RESOURCE), body.typed("i32"), "i32 0", "i32 0"];
  const loaded = body.random.chance(0.8)
    ? body.intrinsic(type, "amdgcn.raw.ptr.buffer.load", ...place)
    : body.intrinsic(type, "amdgcn.struct.ptr.buffer.load", ...place, "i32 0");
  body.intrinsic("void", "amdgcn.raw.ptr.buffer.store", `${type} ${loaded}`, ...place);
}

function scalarBuffer(body) {
  body.intrinsic("float", "amdgcn.s.buffer.load", body.typed("<4 x i32>"), body.typed("i32"), "i32 0");
}

function directLoad(body) {
  for (const array of ["@near", "@far"]) {
    body.intrinsic(
      "void",
      "amdgcn.global.load.lds",
      body.typed(GLOBAL),
      `${LOCAL} ${array}`,
      "i32 4",
      "i32 0",
      "i32 0",
    );
  }
  const slot = body.define(LOCAL, `getelementptr i32, ${LOCAL} @near, ${body.typed("i32")}`);
  body.use("i32", body.define("i32", `load i32, ${LOCAL} ${slot}`));
}

function blockCopy(body) {
  const size = `i32 ${body.random.pick([12, 64])}`;
  body.intrinsic("void", "memcpy", `${PRIVATE} ${body.stackObject("[16 x i32]")}`, body.typed(GLOBAL), size, "i1 true");
}

export const MEMORY = [
  { weight: 6, write: copy },
  { weight: 3, write: stackObject },
  { weight: 1.5, write: dynamicAlloca },
  { weight: 1, write: flatPointerToStack },
  { weight: 2, write: atomic },
  { weight: 1, write: fence },
  { weight: 2, write: buffer },
  { weight: 0.5, write: scalarBuffer },
  { weight: 0.5, write: blockCopy },
  {
    weight: 1,
    write: directLoad,
    suits: ({ setting, convention }) => setting.generation < 11 && !isShader(convention),
  },
];
