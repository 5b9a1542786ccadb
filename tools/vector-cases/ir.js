// A small builder of straight-line LLVM IR. A value is { type, text }; a number takes the type of its neighbours.

let lines = [];

/** The instructions emitted since the last call. */
export function takeLines() {
  const taken = lines;
  lines = [];
  return taken;
}

export function emit(type, instruction) {
  const text = `%v${lines.length}`;
  lines.push(`${text} = ${instruction}`);
  return { type, text };
}

const FLOAT_WIDTHS = { half: 16, bfloat: 16, float: 32, double: 64 };
export const widthOf = (type) => FLOAT_WIDTHS[type] ?? Number(type.slice(1));
export const typed = ({ type, text }) => `${type} ${text}`;

export function literal(type, value) {
  if (!(type in FLOAT_WIDTHS)) return { type, text: BigInt.asIntN(widthOf(type), BigInt(value)).toString() };
  const bits = new BigUint64Array(Float64Array.of(value).buffer)[0];
  return convert({ type: "double", text: `0x${bits.toString(16).padStart(16, "0")}` }, type);
}

function alike(values) {
  const { type } = values.find((value) => typeof value === "object");
  return values.map((value) => (typeof value === "object" ? value : literal(type, value)));
}

export const cast = (opcode, value, type) =>
  value.type === type ? value : emit(type, `${opcode} ${typed(value)} to ${type}`);

const resize = (wider, narrower) => (value, type) =>
  cast(widthOf(type) > widthOf(value.type) ? wider : narrower, value, type);

export const zext = resize("zext", "trunc");
export const sext = resize("sext", "trunc");
export const convert = resize("fpext", "fptrunc");
export const bitsOf = (value) => cast("bitcast", value, `i${widthOf(value.type)}`);

/** A binary operator, applied from left to right. */
export const op = (opcode, ...values) =>
  alike(values).reduce((a, b) => emit(a.type, `${opcode} ${typed(a)}, ${b.text}`));

export function compare(predicate, ...values) {
  const [a, b] = alike(values);
  return emit("i1", `${a.type in FLOAT_WIDTHS ? "fcmp" : "icmp"} ${predicate} ${typed(a)}, ${b.text}`);
}

export function select(condition, ...values) {
  const [a, b] = alike(values);
  return emit(a.type, `select ${typed(condition)}, ${typed(a)}, ${typed(b)}`);
}

export const callAs = (type, name, ...args) => emit(type, `call ${type} @llvm.${name}(${args.map(typed).join(", ")})`);

/** An intrinsic whose result has the type of its first argument. */
export function call(name, ...values) {
  const args = alike(values);
  return callAs(args[0].type, name, ...args);
}

export const FALSE = { type: "i1", text: "false" };

export const field = (value, offset, width) => zext(op("lshr", bitsOf(value), offset), `i${width}`);

/** Equal parts of a value, the lowest first. */
export function parts(value, count) {
  const width = widthOf(value.type) / count;
  return Array.from({ length: count }, (_, index) => field(value, index * width, width));
}

/** Values side by side, the first lowest. */
export function concat(...values) {
  return values.map(bitsOf).reduce((low, high) => {
    const type = `i${widthOf(low.type) + widthOf(high.type)}`;
    return op("or", zext(low, type), op("shl", zext(high, type), widthOf(low.type)));
  });
}

/** A signed integer, limited to the range of a narrower type. */
export function saturate(value, bits, isSigned) {
  const [lowest, highest] = isSigned
    ? [-(1n << BigInt(bits - 1)), (1n << BigInt(bits - 1)) - 1n]
    : [0n, (1n << BigInt(bits)) - 1n];
  return zext(call("smin", call("smax", value, lowest), highest), `i${bits}`);
}
