const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** `count` numbers from `start` up to `end`, with the first and the last. No stride of a grid is in step with them. */
export function spreadOver(start: number, end: number, count: number): number[] {
  if (count >= end - start) return Array.from({ length: end - start }, (_, index) => start + index);
  const boundOf = (stretch: number): number => start + Math.floor((stretch * (end - start)) / count);
  return Array.from({ length: count }, (_, stretch) => {
    const [low, high] = [boundOf(stretch), boundOf(stretch + 1)];
    return stretch === count - 1 ? high - 1 : low + Math.floor(((stretch * GOLDEN_RATIO) % 1) * (high - low));
  });
}

/** `count` keys, in rising order, that range evenly from the one with the most work to the one with the least. */
export function rangingByWork(work: ReadonlyMap<number, number>, count: number): number[] {
  const ranked = [...work].sort(([a, workOfA], [b, workOfB]) => workOfB - workOfA || b - a);
  const length = Math.min(count, ranked.length);
  const step = (ranked.length - 1) / Math.max(length - 1, 1);
  return Array.from({ length }, (_, index) => ranked[Math.round(index * step)][0]).sort((a, b) => a - b);
}
