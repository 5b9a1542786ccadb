// Reads as much of llc's assembly as the oracle and the mutations need, with no help from wavesan.

const CACHE_BIT = /^(glc|slc|dlc|sc0|sc1|nt|scope:\w+)$/;
const INVALIDATE = /^(buffer_(wbinvl1|inv|gl[01]_inv)|global_inv|s_dcache_inv)/;
const WRITE_BACK = /^(buffer_wbl2|global_wb)$/;

/** The counts that a wait allows, by counter. */
function countsOf(mnemonic, operands) {
  if (mnemonic === "s_waitcnt") {
    return Object.fromEntries(operands.map((operand) => operand.split(/[()]/)).map(([name, count]) => [name, +count]));
  }
  const counter = /^s_wait(?:cnt)?_(vscnt|loadcnt|storecnt)/.exec(mnemonic)?.[1];
  return counter ? { [counter]: Number(operands.at(-1)) } : {};
}

function vectorRegistersOf(operand = "") {
  const [, first, last = first] = /^v\[?(\d+)(?::(\d+))?/.exec(operand) ?? [];
  return first === undefined ? [] : Array.from({ length: last - first + 1 }, (_, index) => Number(first) + index);
}

function parse(line, index) {
  const [code, role] = line.split(";").map((part) => part.trim());
  const [mnemonic, ...operands] = code.split(/[\s,]+/);
  const access = /^(?:global|buffer|scratch)_(load|store|atomic)_/.exec(mnemonic)?.[1];
  const returnsOldValue = operands.some((operand) => /^(glc|sc0|th:TH_ATOMIC_RETURN)$/.test(operand));
  const returnsData = access === "load" || (access === "atomic" && returnsOldValue);
  return {
    index,
    code,
    role,
    mnemonic,
    operands,
    access,
    bits: operands.filter((operand) => CACHE_BIT.test(operand)),
    counts: countsOf(mnemonic, operands),
    loaded: returnsData ? vectorRegistersOf(operands[0]) : [],
    used: operands.slice(returnsData ? 1 : 0).flatMap(vectorRegistersOf),
    isScalarLoad: mnemonic.startsWith("s_load_"),
    isInvalidate: INVALIDATE.test(mnemonic),
    isWriteBack: WRITE_BACK.test(mnemonic),
    isBarrier: mnemonic === "s_barrier" || mnemonic === "s_barrier_signal",
  };
}

/** One for each line up to the kernel's end. Labels and directives are instructions that do nothing. */
export function instructionsOf(lines) {
  const end = lines.findLastIndex((line) => line.includes("s_endpgm") || /\ss_c?branch/.test(line));
  return lines.slice(0, end + 1).map(parse);
}

export function successorsOf({ index, mnemonic, operands }, instructions) {
  if (mnemonic === "s_endpgm") return [];
  const next = instructions.slice(index + 1, index + 2);
  if (!/^s_c?branch/.test(mnemonic)) return next;
  const target = instructions.find(({ code }) => code === `${operands[0]}:`);
  return mnemonic === "s_branch" ? [target] : [...next, target];
}
