import { dirname, isAbsolute, join } from "node:path";
import { badInput, WavesanError } from "../isa/errors.js";

/** Gives the bytes of a file that a launch or an `.include` names, or throws. `fs.promises.readFile` is one. */
export type FileReader = (path: string) => Uint8Array | Promise<Uint8Array>;

/** A path that stands in the file `from`, which may have been written on Windows. */
export function pathBeside(from: string, path: string): string {
  const portable = path.replaceAll("\\", "/");
  return isAbsolute(portable) ? portable : join(dirname(from), portable);
}

export async function readThrough(readFile: FileReader | undefined, path: string): Promise<Uint8Array> {
  if (!readFile) throw badInput(`cannot read ${path} without the readFile option`);
  try {
    return await readFile(path);
  } catch (error) {
    if (error instanceof WavesanError) throw error;
    throw badInput(`cannot read ${path}: ${error instanceof Error ? error.message : error}`);
  }
}
