/**
 * What some instructions compute. `names` are mnemonics without `v_`, and `signature` is `RESULT <- SOURCE...` in the
 * kinds of `inputs.js`. `options` may hold `modifiers` to set, the `mode` register, and `carry: true` where the result
 * has a carry above it.
 */
export function reference(names, signature, compute, options = {}) {
  const [result, , ...sources] = signature.split(" ");
  return { mnemonics: names.split(" ").map((name) => `v_${name}`), result, sources, compute, ...options };
}

export const CLAMP = { modifiers: { clamp: 1 } };

/** The reference for `names`, and that for `packedNames`, which do the same to each half of their operands. */
export function withPacked(names, packedNames, signature, compute, options = {}) {
  const plain = reference(names, signature, compute, options);
  if (!packedNames) return [plain];
  const twice = signature.replaceAll(/\w+~?/g, "2x$&");
  const each = (...sources) => [0, 1].map((half) => compute(...sources.map((source) => source[half])));
  return [plain, reference(packedNames, twice, each, options)];
}
