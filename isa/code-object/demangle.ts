/** The qualified name of a function, without its parameters. A name that cannot be demangled comes back as it is. */
export function plainName(symbol: string): string {
  const start = /^_Z(N?)L?/.exec(symbol);
  if (!start) return symbol;
  const parts: string[] = [];
  let rest = symbol.slice(start[0].length);
  for (let length = /^\d+/.exec(rest); length; length = start[1] ? /^\d+/.exec(rest) : null) {
    const end = length[0].length + Number(length[0]);
    parts.push(rest.slice(length[0].length, end));
    rest = rest.slice(end);
  }
  return parts.length === 0 || rest.startsWith("I") ? symbol : parts.join("::");
}
