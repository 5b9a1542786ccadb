// Builds the body of one LLVM IR function. A value is `{ type, name }`; a plain number takes its neighbour's type.

let lines = [];

/** The instructions that `build` emits, and what it returns. */
export function capture(build) {
  lines = [];
  const result = build();
  return { lines, result };
}

export function emit(type, text) {
  const name = `%t${lines.length}`;
  lines.push(`${name} = ${text}`);
  return { type, name };
}

export const statement = (text) => lines.push(text);
export const constant = (type, value) => ({ type, name: String(value) });
export const typed = ({ type, name }) => `${type} ${name}`;
export const bitsOf = ({ type }) => Number(type.slice(1));
const like = (model, value) => (typeof value === "object" ? value : constant(model.type, value));

export const op = (opcode, a, b) => emit(a.type, `${opcode} ${typed(a)}, ${like(a, b).name}`);
export const compare = (predicate, a, b) => emit("i1", `${predicate} ${typed(a)}, ${like(a, b).name}`);
export const cast = (opcode, a, type) => (a.type === type ? a : emit(type, `${opcode} ${typed(a)} to ${type}`));
export const select = (flag, a, b) => emit(a.type, `select ${typed(flag)}, ${typed(a)}, ${typed(like(a, b))}`);
export const not = (a) => op("xor", a, -1);

/** `opt` declares an intrinsic, and completes its name, from the types of the call. */
export const call = (type, name, ...args) => emit(type, `call ${type} @llvm.${name}(${args.map(typed).join(", ")})`);
export const intrinsic = (name, a, ...others) => call(a.type, name, a, ...others);
