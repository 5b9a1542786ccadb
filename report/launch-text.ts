import type { Launch } from "../api/launch/schema.js";

const definedEntries = (value: object): [string, unknown][] =>
  Object.entries(value).filter(([, member]) => member !== undefined);

function oneLine(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(oneLine).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = definedEntries(value).map(([key, member]) => `${JSON.stringify(key)}: ${oneLine(member)}`);
  return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
}

/** Plain JSON that is easy to edit: one line for each key, each buffer and each argument. */
export function launchText({ args, buffers, globals, ...rest }: Launch): string {
  const lines = definedEntries(rest).map(([key, value]) => `  "${key}": ${oneLine(value)}`);
  for (const [key, table] of Object.entries({ buffers, globals })) {
    const rows = Object.entries(table ?? {}).map(([name, entry]) => `\n    ${JSON.stringify(name)}: ${oneLine(entry)}`);
    if (rows.length > 0) lines.push(`  "${key}": {${rows.join(",")}\n  }`);
  }
  if (args) lines.push(`  "args": [${args.map((arg) => `\n    ${oneLine(arg)}`).join(",")}\n  ]`);
  return `{\n${lines.join(",\n")}\n}\n`;
}
