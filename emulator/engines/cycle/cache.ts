/** A direct-mapped cache of line numbers. It holds no data, since it only decides how long an access takes. */
export class Cache {
  private readonly lines: Int32Array;

  constructor(readonly size: number) {
    this.lines = new Int32Array(size);
  }

  /** Folds in the high bits, so that strides of a power of two spread out as they do over the ways of a real cache. */
  placeOf(line: number): number {
    return ((line + Math.imul((line / this.size) | 0, 0x9e3779b1)) >>> 0) % this.size;
  }

  /** Tells whether the line was there. It is afterwards. Line 0 is never asked for. */
  fetch(line: number, place = this.placeOf(line)): boolean {
    const hits = this.lines[place] === line;
    this.lines[place] = line;
    return hits;
  }
}

/** A unit's own cache, where a hit on a line that is still on its way waits for it. */
export class NearCache extends Cache {
  readonly arrivals = new Float64Array(this.size);
}
