/** Gives a function that picks a number below its argument (xorshift32), so that one seed makes a whole test case. */
export function picker(seed) {
  let state = seed || 1;
  return (below) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % below;
  };
}
