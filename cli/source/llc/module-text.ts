// What the text of a module says of its target. MIR holds the same text, indented.
import type { WaveSize } from "../../../isa/targets.js";
import { withOldArchitecture } from "../../../isa/triple.js";

const TRIPLE = /^([ \t]*target[ \t]+triple[ \t]*=[ \t]*")([^"]*)/m;
const PROCESSOR = /("target-cpu"[ \t]*=[ \t]*")([^"]+)/g;
const DEFINITION = /^[ \t]*define\b([^@]*)@(?:"([^"]*)"|([\w.$-]+))(.*)$/gm;
const ATTRIBUTE_GROUP = /^[ \t]*attributes (#\d+)(.*)$/gm;
const GRAPHICS_CONVENTION = /\bamdgpu_(?:[cpvgehl]s|gfx)/;
const KERNEL_CONVENTION = /\b(?:amdgpu|spir)_kernel\b/;

/** The checks of a test quote much IR. */
export const withoutComments = (text: string): string => text.replace(/^[ \t]*[;#].*/gm, "");

export const tripleIn = (text: string): string | undefined => TRIPLE.exec(text)?.[2] || undefined;

export const processorsIn = (text: string): string[] => [
  ...new Set([...withoutComments(text).matchAll(PROCESSOR)].map(([, , name]) => name)),
];

/** llc lets an attribute overrule `-mcpu`, and would then mix processors in one object. */
export const withProcessor = (text: string, processor: string): string => text.replace(PROCESSOR, `$1${processor}`);

export const withOldTriple = (text: string): string =>
  text.replace(TRIPLE, (_, start: string, triple: string) => start + withOldArchitecture(triple));

export interface Conventions {
  readonly hasKernels: boolean;
  /** Shaders, and the functions that only they may call. */
  readonly hasGraphics: boolean;
}

export function conventionsIn(text: string): Conventions {
  const heads = [...text.matchAll(DEFINITION)].map(([, head]) => head);
  return {
    hasKernels: heads.some((head) => KERNEL_CONVENTION.test(head)),
    hasGraphics: heads.some((head) => GRAPHICS_CONVENTION.test(head)),
  };
}

/** The size that a list of features chooses. The last has the say. */
export function waveSizeAmong(features: string): WaveSize | undefined {
  const size = [...features.matchAll(/\+wavefrontsize(32|64)/gi)].at(-1)?.[1];
  return size ? (Number(size) as WaveSize) : undefined;
}

/** The "target-features" attribute of each function that has one. */
export function featuresByFunction(text: string): Map<string, string> {
  const groups = new Map([...text.matchAll(ATTRIBUTE_GROUP)].map(([, number, list]) => [number, list]));
  const features = new Map<string, string>();
  for (const [, , quoted, plain, rest] of text.matchAll(DEFINITION)) {
    const attributes = rest.replace(/#\d+/g, (number) => groups.get(number) ?? "");
    const list = /"target-features"="([^"]*)"/.exec(attributes)?.[1];
    if (list !== undefined) features.set(quoted ?? plain, list);
  }
  return features;
}
