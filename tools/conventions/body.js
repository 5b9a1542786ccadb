import { GLOBAL, isShader, LOCAL, PRIVATE, RESOURCE } from "./signatures.js";

/** The text of one function, and the values that its next statement may use. */
export class Body {
  lines = [];
  entryLines = [];
  values = [];
  block = "entry";
  /** How many branches and loops enclose the next statement. */
  depth = 0;
  #count = 0;

  /** `module` has the setting, and the functions that this one may call. */
  constructor(random, module, signature) {
    this.random = random;
    this.module = module;
    this.setting = module.setting;
    this.signature = signature;
    this.convention = signature.convention;
    this.values = signature.parameters.map(({ type }, index) => ({ type, name: `%a${index}` }));
  }

  fresh(stem) {
    return `${stem}${this.#count++}`;
  }

  emit(line) {
    this.lines.push(`  ${line}`);
  }

  /** Gives the name of the result, which later statements may use. */
  define(type, expression) {
    const name = this.fresh("%v");
    this.emit(`${name} = ${expression}`);
    this.values.push({ type, name });
    return name;
  }

  intrinsic(type, name, ...operands) {
    const call = `call ${type} @llvm.${name}(${operands.join(", ")})`;
    return type === "void" ? this.emit(call) : this.define(type, call);
  }

  startBlock(label) {
    this.lines.push(`${label}:`);
    this.block = label;
  }

  /** The values that `write` defines do not outlive it. */
  nested(write) {
    const outer = [...this.values];
    this.depth++;
    write();
    this.depth--;
    this.values = outer;
  }

  stackObject(type, alignment = 4) {
    const name = this.fresh("%s");
    this.entryLines.push(`  ${name} = alloca ${type}, align ${alignment}, addrspace(5)`);
    return name;
  }

  value(type) {
    const known = this.values.filter((value) => value.type === type);
    return known.length > 0 && this.random.chance(0.85) ? this.random.pick(known).name : this.#newValue(type);
  }

  typed(type) {
    return `${type} ${this.value(type)}`;
  }

  #newValue(type) {
    const { random } = this;
    if (type === PRIVATE && random.chance(0.9)) return this.stackObject("[16 x i32]");
    if (type === LOCAL && !isShader(this.convention) && random.chance(0.7)) return random.pick(["@near", "@far"]);
    if (type.startsWith("ptr") && type !== RESOURCE) return random.pick(["poison", "undef", "null"]);
    if (type === "i1") return this.define(type, `icmp ult ${this.typed("i32")}, ${random.below(40)}`);
    if (type === "i32" && random.chance(0.4)) return this.intrinsic(type, "amdgcn.mbcnt.lo", "i32 -1", "i32 0");
    if (random.chance(0.3) && type !== RESOURCE) return "zeroinitializer";
    return this.define(type, `load ${random.chance(0.5) ? "volatile " : ""}${type}, ${this.typed(GLOBAL)}`);
  }

  /** Keeps a value alive. */
  use(type, name) {
    this.emit(`store volatile ${type} ${name}, ${this.typed(GLOBAL)}`);
  }
}
