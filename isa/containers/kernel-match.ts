export interface NamedKernel {
  readonly name: string;
  readonly plainName: string;
}

const withoutSpaces = (name: string): string => name.replace(/\s/g, "");

/** Drops a closing group such as `<int, 4>` or `(float*)`, and the groups nested in it. */
function withoutLastGroup(name: string, open: string, close: string): string {
  if (!name.endsWith(close)) return name;
  let depth = 0;
  for (let index = name.length - 1; index > 0; index--) {
    if (name[index] === close) depth++;
    else if (name[index] === open && --depth === 0) return name.slice(0, index);
  }
  return name;
}

/**
 * The kernels that a user's name stands for, by the strictest reading that fits any: the symbol, the plain name, or
 * that without its template arguments or namespaces. A signature, as a profiler prints it, counts as its plain name.
 */
export function kernelsNamed<Kernel extends NamedKernel>(kernels: readonly Kernel[], wanted: string): Kernel[] {
  const symbol = wanted.trim().replace(/\.kd$/, "");
  const plain = withoutLastGroup(withoutSpaces(symbol.replace(/^void\s/, "")), "(", ")");
  const full = (kernel: Kernel): string => withoutSpaces(kernel.plainName);
  const bare = (kernel: Kernel): string => withoutLastGroup(full(kernel), "<", ">");
  const readings: ((kernel: Kernel) => boolean)[] = [
    (kernel) => kernel.name === symbol,
    (kernel) => full(kernel) === plain,
    (kernel) => bare(kernel) === plain,
    (kernel) => full(kernel).endsWith(`::${plain}`) || bare(kernel).endsWith(`::${plain}`),
  ];
  for (const fits of readings) {
    const matches = kernels.filter(fits);
    if (matches.length > 0) return matches;
  }
  return [];
}

const MOST_LISTED = 40;

/** One kernel to a line, with both of its names. Those that contain `hint` come first. */
export function listKernels(kernels: readonly NamedKernel[], hint = ""): string {
  const lines = new Set(kernels.map(({ name, plainName }) => (name === plainName ? name : `${plainName}  (${name})`)));
  const isHinted = (line: string): number => Number(line.toLowerCase().includes(hint.toLowerCase()));
  const shown = [...lines].sort((a, b) => isHinted(b) - isHinted(a)).slice(0, MOST_LISTED);
  if (lines.size > shown.length) shown.push(`and ${lines.size - shown.length} more, which wavesan info lists`);
  return shown.map((line) => `\n  ${line}`).join("");
}
