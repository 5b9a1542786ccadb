import { distance } from "fastest-levenshtein";

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;

const LONGEST_QUOTE = 80;

export const quoted = (text: string): string =>
  JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text);

const withoutStyle = (name: string): string => name.slice(0, LONGEST_QUOTE).toLowerCase().replace(/[-_ ]/g, "");

/** Says that a name is unknown, with the known one that was probably meant, or else with all of them. */
export function unknownName(what: string, name: string, known: readonly string[]): string {
  const typed = withoutStyle(name);
  const gap = (candidate: string): number => distance(typed, withoutStyle(candidate));
  const [nearest] = known.toSorted((a, b) => gap(a) - gap(b));
  const problem = `unknown ${what} ${quoted(name)}`;
  if (nearest === undefined) return `${problem}; there is none`;
  if (gap(nearest) <= Math.ceil(typed.length / 3)) return `${problem}; did you mean "${nearest}"?`;
  return `${problem}; choose from ${known.join(", ")}`;
}
