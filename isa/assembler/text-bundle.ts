// clang can put the assembly of the host and of several devices in one file, each between two comments.
import { BUNDLE_MAGIC } from "../containers/bundle.js";
import { parseTargetId, targetFit } from "../containers/target-match.js";
import { badInput, NoSuchCode } from "../errors.js";
import type { AssembleOptions } from "./statement.js";

const START = new RegExp(`^\\uFEFF?# ${BUNDLE_MAGIC}__START__ (\\S+)`, "gm");
const END = `# ${BUNDLE_MAGIC}__END__ `;
/** An entry's id is its kind of offloading, a triple, and perhaps a target id. */
const DEVICE_ID = /^\w+-amdg(?:cn|pu).*?(gfx.*)?$/;

/** The chosen device's part of a bundle, on the lines where it stood. Any other text is returned as it is. */
export function unbundled(source: string, { fileName, target }: AssembleOptions): string {
  if (!source.includes(BUNDLE_MAGIC)) return source;
  const starts = [...source.matchAll(START)];
  if (starts.length === 0) return source;
  const entries = starts.flatMap(({ 1: id, index }) => {
    const device = DEVICE_ID.exec(id);
    return device ? [{ id, index, targetId: device[1] ?? id }] : [];
  });
  if (entries.length === 0) throw new NoSuchCode(`${fileName} holds no AMD GPU code`);

  const wanted = target && entries.length > 1 ? parseTargetId(target) : undefined;
  const fitting = entries.filter(({ targetId }) => !wanted || targetFit(targetId, wanted) !== undefined);
  const present = entries.map(({ targetId }) => targetId).join(", ");
  if (fitting.length === 0) throw new NoSuchCode(`${fileName} has no code for ${target}; it has code for ${present}`);
  if (fitting.length > 1) {
    throw badInput(`${fileName} has code for several targets; choose one with --target: ${present}`);
  }
  const [{ id, index }] = fitting;
  const end = source.indexOf(END + id, index);
  if (end < 0) throw badInput(`${fileName}: the bundle entry ${id} has no end`);
  return source.slice(0, index).replace(/[^\r\n]+/g, "") + source.slice(index, end);
}
