// Learns which modifiers an opcode has, and which of its other bits LLVM insists on.
import { newWords, WORD_BITS } from "#isa/encoding/bit-field.js";
import { Seed } from "./seeds.js";

const LISTS = ["op_sel", "op_sel_hi", "neg_lo", "neg_hi"];

/** Fields that show in other words than their name. */
const WORDS = {
  omod: /^(?:mul|div):/,
  dpp_ctrl: /^(?:quad_perm|row_newbcast):/,
  source_byte: /^byte_sel:/,
  blgp: /^(?:blgp|neg):/,
  wait_va_vdst: /^wait_(?:va_)?vdst:/,
};

/** Fields that have no word of their own. */
const UNPRINTED = ["en", "nsa"];

const wordFor = (name, printed) =>
  printed?.words.find((word) => (WORDS[name] ?? new RegExp(`^${name}(?::|$)`)).test(word));
const elementsIn = (word) => /\[(.*)\]/.exec(word)[1].split(",").map(Number);

function describeList(name, printed, flips) {
  const words = flips.map((flip) => wordFor(name, flip));
  const shown = wordFor(name, printed) ?? words.find(Boolean);
  if (!shown) return undefined;
  const elements = elementsIn(shown).map((_, at) => words.findIndex((word) => word && elementsIn(word)[at] === 1));
  // A list of zeros is printed only where the default is otherwise. One with a single element then vanishes when set.
  const startsSet = wordFor(name, printed) && !printed.mnemonic.includes("_scale");
  return startsSet ? { name, elements, initial: 2 ** elements.length - 1 } : { name, elements };
}

function describeValue(name, printed, [low, high], { format }) {
  const word = wordFor(name, low) ?? wordFor(name, printed) ?? wordFor(name, high);
  if (!word) return undefined;
  if (name === "source_byte") return { name: "byte_sel", field: name };
  if (word.includes("swizzle")) return { name, spelling: "swizzle" };
  if (/^(?:neg|wait_vdst):/.test(word)) return { name, spelling: word.split(":")[0] };
  if (name === "offset" && format === "smem") return { name, spelling: "hexOffset", signed: true };
  return name === "offset" && wordFor(name, high)?.includes("-") ? { name, signed: true } : { name };
}

/** A probe that gives the modifiers in printed order. `fixed` marks one that the opcode cannot do without. */
export function* probeModifiers({ llvm }, seed, printed) {
  const names = Object.keys(seed.layout.modifiers ?? {});
  const bitsOf = (name) => {
    const { width } = seed.encoding.field(name);
    if (LISTS.includes(name)) return Array.from({ length: width }, (_, bit) => bit);
    return name === "offset" ? [0, width - 1] : [0];
  };
  const flips = names.flatMap((name) => bitsOf(name).map((bit) => seed.flipped(name, 2 ** bit).question()));
  const answers = yield [llvm, "disassemble", flips];
  const texts = answers.map((answer) => seed.read(answer));
  return names.flatMap((name) => {
    const own = texts
      .splice(0, bitsOf(name).length)
      .map((text) => (text?.mnemonic === printed.mnemonic ? text : undefined));
    if (UNPRINTED.includes(name)) return [{ name }];
    const modifier = LISTS.includes(name)
      ? describeList(name, printed, own)
      : describeValue(name, printed, own, seed.layout);
    if (!modifier) return [];
    return [{ ...modifier, fixed: !LISTS.includes(name) && !own[0] && seed.value(name) !== 0 }];
  });
}

/** The bits that an opcode's text decides. */
export function usedBits({ encoding }, slots, modifiers) {
  const used = encoding.identifyingBits();
  const flags = slots.flatMap(({ field, neg, abs, sext, acc, half }) => [field, neg, abs, sext, acc, half]);
  if (flags.includes("attr")) flags.push("attr_chan");
  if (slots.some(({ coding }) => coding === "scalarOffset")) flags.push("imm", "soe");
  if (slots.some(({ coding }) => coding === "scratchAddress")) flags.push("sve");
  for (const name of flags) if (name && encoding.has(name)) encoding.field(name).mark(used);
  for (const { name, field: fieldName = name, elements, fixed } of modifiers) {
    const field = encoding.field(fieldName);
    if (elements)
      field.write(
        used,
        elements.reduce((bits, bit) => (bit < 0 ? bits : bits | (1 << bit)), field.read(used)),
      );
    else if (fixed) field.write(used, field.max - 1);
    else field.mark(used);
  }
  return used;
}

/** The unused bits, in groups that belong to the same fields. */
function unusedGroups({ encoding, layout }, used) {
  const specs = Object.values({ ...layout.operands, ...layout.flags, ...layout.modifiers });
  const masks = specs.map((spec) => {
    const mask = newWords();
    encoding.bits(spec).mark(mask);
    return mask;
  });
  const groups = new Map();
  for (let bit = 0; bit < layout.words * WORD_BITS; bit++) {
    const has = (words) => (words[bit >> 5] >>> bit) & 1;
    if (has(used)) continue;
    const owners = masks.map(has).join("");
    const key = owners.includes("1") ? owners : bit;
    groups.set(key, [...(groups.get(key) ?? []), bit]);
  }
  return [...groups.values()];
}

const groupCache = new Map();

/** A probe that gives the mask of the bits that make the instruction invalid, or another one, when they change. */
export function* probeFixedBits({ llvm }, seed, printed, used) {
  const fixed = newWords();
  // Each half of a dual instruction leaves the rest to the other.
  if (seed.layout.format === "vopd") return fixed;
  const key = `${llvm.processor} ${seed.layout.name} ${used}`;
  if (!groupCache.has(key)) groupCache.set(key, unusedGroups(seed, used));
  const groups = groupCache.get(key);
  const flipped = groups.map(([bit]) => {
    const words = seed.words.slice();
    words[bit >> 5] ^= 1 << bit;
    return new Seed(seed.encoding, seed.opcode, words).question();
  });
  const answers = yield [llvm, "disassemble", flipped];
  for (const [index, bits] of groups.entries()) {
    if (seed.read(answers[index])?.mnemonic === printed.mnemonic) continue;
    for (const bit of bits) fixed[bit >> 5] |= 1 << bit;
  }
  return fixed;
}
