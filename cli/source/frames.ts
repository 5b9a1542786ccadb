import { resolve } from "node:path";
import type { CodeObject } from "../../isa/code-object/types.js";
import type { SourceFrame } from "../../isa/finding.js";

/** Makes a code object that was compiled from `file` name that file as its user did, and name it even with no line. */
export function sourcesAsGiven(file: string): (code: CodeObject) => CodeObject {
  const asGiven = (frame: SourceFrame): SourceFrame =>
    frame.file === undefined || resolve(frame.file) === resolve(file) ? { ...frame, file } : frame;
  return (code) => ({
    ...code,
    sourceAt(address) {
      const frames = code.sourceAt(address);
      return frames.length > 0 ? frames.map(asGiven) : [{ file }];
    },
  });
}
