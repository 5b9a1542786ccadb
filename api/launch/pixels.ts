// A picture is cut into tiles of one wave each. The lanes of a tile form 2x2 quads, which derivatives rely on.
import type { WaveSize } from "../../isa/targets.js";
import type { Place } from "../json/place.js";

const TILE_WIDTH = 8;
const QUAD_LANES = 4;
const QUADS_ACROSS = TILE_WIDTH / 2;

export class Picture {
  readonly width: number;
  readonly height: number;

  constructor(
    [width, height]: readonly number[],
    private readonly waveSize: WaveSize,
    place: Place,
  ) {
    if (width % TILE_WIDTH !== 0 || height % TILE_WIDTH !== 0) {
      throw place.error(`the width and height must be multiples of ${TILE_WIDTH}`);
    }
    this.width = width;
    this.height = height;
  }

  get tiles(): number {
    return (this.width * this.height) / this.waveSize;
  }

  /** The column and row of a work-item, by its index in the grid. */
  pixelOf(workItem: number): [x: number, y: number] {
    const [tile, lane] = [Math.floor(workItem / this.waveSize), workItem % this.waveSize];
    const quad = Math.floor(lane / QUAD_LANES);
    const tilesAcross = this.width / TILE_WIDTH;
    const left = (tile % tilesAcross) * TILE_WIDTH + (quad % QUADS_ACROSS) * 2;
    const top = Math.floor(tile / tilesAcross) * (this.waveSize / TILE_WIDTH) + Math.floor(quad / QUADS_ACROSS) * 2;
    return [left + (lane & 1), top + ((lane >> 1) & 1)];
  }

  /** Reorders one record for each work-item into one for each pixel, row by row. */
  toRows(bytes: Uint8Array): Uint8Array {
    const pixels = this.width * this.height;
    const size = bytes.length / pixels;
    const rows = new Uint8Array(bytes.length);
    for (let workItem = 0; workItem < pixels; workItem++) {
      const [x, y] = this.pixelOf(workItem);
      rows.set(bytes.subarray(workItem * size, (workItem + 1) * size), (y * this.width + x) * size);
    }
    return rows;
  }
}
