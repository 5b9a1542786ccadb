// Takes apart what LLVM prints.

const SUFFIX = /(?:_e32|_e64)?(?:_dpp|_sdwa)?$/;
const WORD = /(?:[^\s,([]|\([^)]*\)+|\[(?:[^[\]]|\[[^\]]*\])*\])+/g;
const REGISTER = /^(?<file>[vsa])(?:(?<number>\d+)|\[(?<first>\d+):(?<last>\d+)\])(?<half>\.[lh])?$/;

/** One instruction's text as a mnemonic, a suffix and words: each operand and each modifier is a word. */
export function splitText(text) {
  const [name, ...words] = text.replace(/\/\*.*?\*\/|;.*/g, "").match(WORD);
  const [suffix] = SUFFIX.exec(name);
  return { text, mnemonic: name.slice(0, name.length - suffix.length), suffix, words };
}

/** Of a list of image addresses, it gives the first. */
export function registerIn(word = "") {
  const groups = REGISTER.exec(word.replace(/^\[([^,]*),.*/, "$1"))?.groups;
  if (!groups) return undefined;
  const { file, number, first = number, last = number, half } = groups;
  return { file, first: Number(first), count: last - first + 1, half };
}

export function registerText(file, first, count) {
  return count === 1 ? `${file}${first}` : `${file}[${first}:${first + count - 1}]`;
}

/** LLVM decodes some operands that it would not assemble, and says so in a comment. */
export const complaintsIn = (text) => text.match(/\/\*|;|invalid_/g)?.length ?? 0;
