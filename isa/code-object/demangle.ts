// As much of the Itanium C++ ABI's mangling (its section 5.1) as the names of kernels need, printed as LLVM prints it.

const BUILTIN_TYPES: Readonly<Record<string, string>> = {
  v: "void",
  w: "wchar_t",
  b: "bool",
  c: "char",
  a: "signed char",
  h: "unsigned char",
  s: "short",
  t: "unsigned short",
  i: "int",
  j: "unsigned int",
  l: "long",
  m: "unsigned long",
  x: "long long",
  y: "unsigned long long",
  n: "__int128",
  o: "unsigned __int128",
  f: "float",
  d: "double",
  e: "long double",
  z: "...",
  Da: "auto",
  Dh: "half",
  Dn: "std::nullptr_t",
  DF16_: "_Float16",
  DF16b: "std::bfloat16_t",
};
const LITERAL_SUFFIXES: Readonly<Record<string, string>> = { i: "", j: "u", l: "l", m: "ul", x: "ll", y: "ull" };
const TYPE_SUFFIXES: Readonly<Record<string, string>> = { P: "*", R: "&", O: "&&", C: " complex" };
const QUALIFIERS: Readonly<Record<string, string>> = { K: " const", V: " volatile", r: " restrict" };
const STANDARD_NAMES: Readonly<Record<string, string>> = {
  Sa: "std::allocator",
  Sb: "std::basic_string",
  Ss: "std::string",
};

/** Substitutions can double a name's length at each step, and nesting uses the stack. */
const MOST_CHARACTERS = 1 << 16;
const MOST_DEPTH = 200;

/** Thrown at the parts of the grammar that are left out, such as expressions and function types. */
const NOT_UNDERSTOOD = Symbol("not understood");

/**
 * The qualified name of a function, without its parameters. Template arguments that cannot be read show as `<...>`,
 * and any other name that cannot be read comes back as it is.
 */
export function plainName(symbol: string): string {
  if (!symbol.startsWith("_Z")) return symbol;
  const parser = new Demangler(symbol.slice("_Z".length));
  try {
    return parser.name();
  } catch (error) {
    if (error !== NOT_UNDERSTOOD) throw error;
    return parser.outerTemplate ? `${parser.outerTemplate}<...>` : symbol;
  }
}

class Demangler {
  /** The first template that was met outside any type. */
  outerTemplate?: string;
  private readonly substitutions: string[] = [];
  /** The arguments of the function whose signature is being read, for `T_` to refer to. */
  private functionArguments: readonly string[] = [];
  private latestArguments: readonly string[] = [];
  private depth = 0;

  constructor(private rest: string) {}

  name(): string {
    if (this.take(/^N[rVK]*[RO]?/)) return this.nestedName();
    if (this.take(/^Z/)) return this.nested(() => this.localName());
    const name = (this.take(/^St/) ? "std::" : "") + this.unqualifiedName();
    return this.rest.startsWith("I") ? this.withArguments(this.remember(name)) : name;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    const match = pattern.exec(this.rest);
    if (match) this.rest = this.rest.slice(match[0].length);
    return match;
  }

  private expect(pattern: RegExp): RegExpExecArray {
    return this.take(pattern) ?? this.fail();
  }

  private fail(): never {
    throw NOT_UNDERSTOOD;
  }

  private remember(name: string): string {
    this.substitutions.push(name);
    return name;
  }

  private nested(parse: () => string): string {
    if (++this.depth > MOST_DEPTH) this.fail();
    const text = parse();
    this.depth--;
    return text.length <= MOST_CHARACTERS ? text : this.fail();
  }

  /** Items up to the next `E`. An empty pack of arguments adds nothing. */
  private list(parse: () => string): string[] {
    const items: string[] = [];
    let length = 0;
    while (!this.take(/^E/)) {
      items.push(parse());
      length += items[items.length - 1].length;
      if (length > MOST_CHARACTERS) this.fail();
    }
    return items;
  }

  private nestedName(): string {
    let name = this.take(/^St/) ? "std" : (this.substitution() ?? "");
    if (name === "" && this.rest.startsWith("T")) name = this.remember(this.templateParameter());
    for (;;) {
      if (this.rest.startsWith("I")) name = this.withArguments(name);
      else name = (name && `${name}::`) + this.unqualifiedName();
      if (this.take(/^E/)) return name;
      this.remember(name);
      this.take(/^M/);
    }
  }

  /** Something declared inside a function, which is how lambdas reach the arguments of kernels. */
  private localName(): string {
    const outerArguments = this.functionArguments;
    const owner = this.name();
    const isTemplate = owner.endsWith(">");
    if (isTemplate) this.functionArguments = this.latestArguments;
    const types = this.list(() => this.type());
    const [result, parameters] = isTemplate ? [`${types[0]} `, types.slice(1)] : ["", types];
    const entity = this.name();
    this.take(/^(_\d|__\d+_)/);
    this.functionArguments = outerArguments;
    return `${result}${owner}${types.length > 0 ? parameterList(parameters) : ""}::${entity}`;
  }

  private unqualifiedName(): string {
    if (this.take(/^cl/)) return "operator()";
    if (this.take(/^Ul/)) {
      const parameters = parameterList(this.list(() => this.type()));
      return `'lambda${this.expect(/^(\d*)_/)[1]}'${parameters}`;
    }
    const unnamed = this.take(/^Ut(\d*)_/);
    if (unnamed) return `'unnamed${unnamed[1]}'`;
    this.take(/^L/);
    let name = this.identifier();
    while (this.take(/^B/)) name += `[abi:${this.identifier()}]`;
    return name.startsWith("_GLOBAL__N") ? "(anonymous namespace)" : name;
  }

  private identifier(): string {
    const length = Number(this.expect(/^\d+/)[0]);
    if (length > this.rest.length) this.fail();
    const identifier = this.rest.slice(0, length);
    this.rest = this.rest.slice(length);
    return identifier;
  }

  private withArguments(template: string): string {
    if (this.depth === 0) this.outerTemplate ??= template;
    this.expect(/^I/);
    const items = this.list(() => this.nested(() => this.templateArgument()));
    this.latestArguments = items;
    return `${template}<${joined(items)}>`;
  }

  private templateArgument(): string {
    if (this.take(/^J/)) return joined(this.list(() => this.nested(() => this.templateArgument())));
    // The declared type of a parameter, which newer compilers put before its argument.
    if (this.take(/^Tn/)) {
      this.type();
      return this.nested(() => this.templateArgument());
    }
    if (!this.take(/^L/)) return this.type();
    const code = this.rest[0];
    const type = this.type();
    const digits = this.expect(/^(n?\d+)E/)[1].replace("n", "-");
    if (type === "bool") return String(digits !== "0");
    return code in LITERAL_SUFFIXES ? digits + LITERAL_SUFFIXES[code] : `(${type})${digits}`;
  }

  private substitution(): string | undefined {
    const match = this.take(/^S(?:([0-9A-Z]*)_|[abs])/);
    if (!match) return undefined;
    const index = match[1] ? Number.parseInt(match[1], 36) + 1 : 0;
    return STANDARD_NAMES[match[0]] ?? this.substitutions[index] ?? this.fail();
  }

  private templateParameter(): string {
    const [, number] = this.expect(/^T(\d*)_/);
    return this.functionArguments[number ? Number(number) + 1 : 0] ?? this.fail();
  }

  private type(): string {
    const builtin = this.take(/^(DF16[_b]|D[ahn]|[a-jlm-ostv-z])/);
    if (builtin) return BUILTIN_TYPES[builtin[0]] ?? this.fail();
    const earlier = this.substitution();
    if (earlier === undefined) return this.remember(this.nested(() => this.compoundType()));
    return this.rest.startsWith("I") ? this.remember(this.withArguments(earlier)) : earlier;
  }

  private compoundType(): string {
    const qualifiers = this.take(/^[rVK]+/);
    if (qualifiers) return this.type() + [...qualifiers[0]].reduceRight((text, code) => text + QUALIFIERS[code], "");
    const suffix = this.take(/^[PROC]/);
    if (suffix) return this.type() + TYPE_SUFFIXES[suffix[0]];
    const vector = this.take(/^Dv(\d+)_/);
    if (vector) return `${this.type()} vector[${vector[1]}]`;
    if (this.take(/^u/)) return this.identifier();
    return this.rest.startsWith("T") ? this.templateParameter() : this.name();
  }
}

const joined = (items: readonly string[]): string => items.filter((item) => item !== "").join(", ");
const parameterList = (types: readonly string[]): string => (joined(types) === "void" ? "()" : `(${joined(types)})`);
