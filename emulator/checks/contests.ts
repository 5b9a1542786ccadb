// Where the race tags have clashed, so that a later attempt must judge exactly. All of it is plain data, which a thread
// can send.

/** Memory is contested in blocks of 64 bytes. */
export const BLOCK_SHIFT = 6;

/**
 * An area is the index of a region, or one of these. LDS is contested in the blocks of `IN_LDS`, and only in the groups
 * whose ordinals are the "blocks" of `GROUPS`.
 */
export const IN_LDS = -1;
export const GROUPS = -2;

/** Some blocks, by their area. */
export type Sample = Map<number, Set<number>>;

export interface Contests {
  /** By the address of an access: where it clashed first. Judging those is enough to name a race that repeats. */
  readonly samples: Map<number, Sample>;
  /** By area: a one for each block in which an access clashed whose sample had shown no fault. */
  readonly blocks: Map<number, Uint8Array>;
}

export const noContests = (): Contests => ({ samples: new Map(), blocks: new Map() });

export const hasContests = ({ samples, blocks }: Contests): boolean => samples.size + blocks.size > 0;

export const isContestedArea = ({ samples, blocks }: Contests, area: number): boolean =>
  blocks.has(area) || [...samples.values()].some((sample) => sample.has(area));

export function addToSample({ samples }: Contests, address: number, area: number, block: number): void {
  const sample: Sample = samples.get(address) ?? new Map();
  samples.set(address, sample.set(area, (sample.get(area) ?? new Set<number>()).add(block)));
}

export function* blocksOfSample(sample: Sample): Generator<[area: number, block: number]> {
  for (const [area, blocks] of sample) for (const block of blocks) yield [area, block];
}

export function uniteContests(parts: readonly Contests[]): Contests {
  const united = noContests();
  for (const { samples, blocks } of parts) {
    for (const [address, sample] of samples)
      for (const [area, block] of blocksOfSample(sample)) addToSample(united, address, area, block);
    for (const [area, marks] of blocks)
      united.blocks.set(area, united.blocks.get(area)?.map((marked, block) => marked | marks[block]) ?? marks);
  }
  return united;
}
