import { framesOf, type Location, type SourceFrame } from "../../isa/finding.js";

type Placed = Pick<Location, "file" | "line" | "column" | "inlinedAt">;

/** The line that an instruction's cost goes to. Code that was inlined from another file counts where it was called. */
export function ownLineOf(at: Placed): SourceFrame {
  const frames = framesOf(at);
  const own = frames.filter(({ file }) => file === frames.at(-1)?.file);
  return own.find(({ line }) => line) ?? own[0];
}

/** The frames that lie inside that line, innermost first. */
export function inlinedChainOf(at: Placed): SourceFrame[] {
  const frames = framesOf(at);
  return frames.slice(0, frames.indexOf(ownLineOf(at))).map(({ file, line }) => ({ file, line }));
}
