const CONTROL = /\p{Cc}/u;

/** A report shows no control character as it is, so a word with one gets the quotes that have escapes. */
function shellWord(word: string): string {
  if (/^[\w/.,:=+-]+$/.test(word)) return word;
  if (!CONTROL.test(word)) return `'${word.replaceAll("'", `'\\''`)}'`;
  const octal = (character: string): string =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `$'${word.replace(/[\p{Cc}'\\]/gu, octal)}'`;
}

export const commandLine = (words: readonly string[]): string => words.map(shellWord).join(" ");
