import { join } from "node:path";
import { npyHeader } from "../api/elements/npy.js";
import { bytesOf, ELEMENT_TYPES } from "../api/elements/types.js";
import type { BufferResult } from "../api/results.js";
import { writeOutput } from "./files.js";

const BRIGHTEST = 255;

/** A buffer's name is the user's text, and must not lead out of the directory. */
const fileNameOf = (name: string): string => name.replace(/[\\/:?"<>|%\p{Cc}]/gu, encodeURIComponent);

/** Channels from 0 to 1 become bytes, as in a UNORM render target. */
async function pngOf({ data, shape: [height, width] }: BufferResult): Promise<Uint8Array> {
  const { PNG } = (await import("pngjs")).default;
  const png = new PNG({ width, height });
  png.data.set(Uint8ClampedArray.from(data as Float32Array, (channel) => channel * BRIGHTEST));
  return PNG.sync.write(png);
}

/** Writes each buffer as NAME.npy, and each picture as NAME.png too. */
export async function saveBuffers(directory: string, buffers: Readonly<Record<string, BufferResult>>): Promise<void> {
  for (const [name, buffer] of Object.entries(buffers)) {
    const pathFor = (extension: string): string => join(directory, `${fileNameOf(name)}.${extension}`);
    writeOutput(pathFor("npy"), npyHeader(ELEMENT_TYPES[buffer.dtype], buffer.shape), bytesOf(buffer.data));
    if (buffer.isPicture && buffer.dtype === "f32") writeOutput(pathFor("png"), await pngOf(buffer));
  }
}
