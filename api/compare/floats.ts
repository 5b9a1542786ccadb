// Which elements are floats, and how close those must be.
import { loadEngine } from "../../emulator/engines/index.js";
import { FloatTrail } from "../../emulator/probes/float-trail.js";
import type { Tolerance } from "../elements/closeness.js";
import { errorOf } from "../elements/compare.js";
import { type Dtype, ELEMENT_TYPES, type ElementType, type Numeric } from "../elements/types.js";
import { contentsOf, type Entrant } from "./build.js";
import type { CompareOptions } from "./options.js";
import { differingBytes, release, type Suspects, valuesIn } from "./suspects.js";

/** Room for fused and reordered arithmetic. `least` is a few of the smallest steps, which is all that denormals have. */
const DEFAULTS: Readonly<Partial<Record<Dtype, { rtol: number; least: number }>>> = {
  f16: { rtol: 4e-3, least: 2 ** -22 },
  bf16: { rtol: 3e-2, least: 2 ** -131 },
  f32: { rtol: 1e-5, least: 2 ** -147 },
  f64: { rtol: 1e-12, least: 2 ** -1072 },
};
const EXACT: Tolerance = { rtol: 0, atol: 0 };
const MOST_SAMPLES = 4096;

/** Runs the builds again to see which suspects of no type come from float arithmetic, and gives them that type. */
export async function withFloatTypes(all: readonly Suspects[], entrants: readonly Entrant[]): Promise<Suspects[]> {
  const lacksType = ({ output, indices }: Suspects): boolean => !output.type && indices.length > 0;
  if (!all.some(lacksType)) return [...all];
  const trails: FloatTrail[] = [];
  for (const { build } of entrants) {
    const trail = new FloatTrail();
    await build.run({ checks: new Set(), engine: await loadEngine("interpreter"), probes: [trail] });
    trails.push(trail);
  }
  return all.flatMap((suspects) => (lacksType(suspects) ? splitByType(suspects, trails, entrants) : suspects));
}

function splitByType(suspects: Suspects, trails: readonly FloatTrail[], entrants: readonly Entrant[]): Suspects[] {
  const { output } = suspects;
  const contents = entrants.map((entrant) => contentsOf(entrant, output));
  const byType = new Map<ElementType, number[]>();
  for (const word of suspects.indices) {
    for (const at of differingBytes(contents, suspects.type, word)) {
      const name = trails.map((trail) => trail.formatAt(output.name, at)).find(Boolean);
      const float = name && ELEMENT_TYPES[name];
      const type = float && at - (at % float.size) + float.size <= contents[0].bytes.length ? float : suspects.type;
      const [indices, index] = [byType.get(type) ?? [], Math.floor(at / type.size)];
      if (indices.at(-1) !== index) indices.push(index);
      byType.set(type, indices);
    }
  }
  return [...byType].map(([type, indices]) => ({ output, type, indices }));
}

/** The median size of the values that are finite and not zero: of the whole output, or of its suspects if it has no type. */
function typicalSize(suspects: Suspects, entrant: Entrant): number {
  const { output, type, indices } = suspects;
  const valueAt = valuesIn(entrant, suspects);
  const length = output.type ? contentsOf(entrant, output).bytes.length / type.size : indices.length;
  const sizes: number[] = [];
  for (let at = 0; at < length; at += Math.ceil(length / MOST_SAMPLES)) {
    const size = Math.abs(Number(valueAt(output.type ? at : indices[at])));
    if (size > 0 && Number.isFinite(size)) sizes.push(size);
  }
  return sizes.sort((a, b) => a - b)[sizes.length >> 1] ?? 0;
}

export const givesTolerance = ({ rtol, atol }: CompareOptions): boolean => (rtol ?? atol) !== undefined;

function toleranceOf(suspects: Suspects, entrant: Entrant, options: CompareOptions): Tolerance {
  const { output, type } = suspects;
  if (type.kind === "float" && givesTolerance(options)) return { rtol: options.rtol ?? 0, atol: options.atol ?? 0 };
  if (output.reference) return output.reference.tolerance ?? EXACT;
  const usual = DEFAULTS[type.name];
  if (!usual) return EXACT;
  // A sum that cancels keeps the error of its terms, which are taken to be like the values around it.
  return { rtol: usual.rtol, atol: Math.max(usual.rtol * Math.min(typicalSize(suspects, entrant), 1), usual.least) };
}

/** With no tolerance, the sign of zero counts. */
function areClose(a: Numeric, b: Numeric, { rtol, atol }: Tolerance): boolean {
  const size = Math.max(Math.abs(Number(a)), Math.abs(Number(b)));
  if (!Number.isFinite(size) || rtol + atol === 0) return Object.is(a, b);
  return errorOf(a, b) <= atol + rtol * size;
}

/** Gives how many it has let go. `meetExpectation` tells whether every build meets the output's `expect`. */
export function releaseClose(
  suspects: Suspects,
  entrants: readonly Entrant[],
  meetExpectation: boolean,
  options: CompareOptions,
): number {
  if (suspects.indices.length === 0) return 0;
  const tolerance = toleranceOf(suspects, entrants[0], options);
  const [first, ...others] = entrants.map((entrant) => valuesIn(entrant, suspects));
  // Two values that the launch accepts may lie on either side of the one that it expects.
  const acceptedBytes =
    meetExpectation && !givesTolerance(options) ? (suspects.output.reference?.bytes.length ?? 0) : 0;
  return release(
    suspects,
    (index) =>
      index * suspects.type.size < acceptedBytes ||
      others.every((other) => areClose(first(index), other(index), tolerance)),
  );
}
