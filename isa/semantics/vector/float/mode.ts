import { MODE } from "../../../registers.js";
import type { LoweringContext } from "../../operation.js";

// The fields of the MODE register that floats obey. Each function assumes only the bits that it reports.

/** f32 has one rounding field and one denormal field. f16 and f64 share the others. */
export type ModeGroup = "single" | "other";

const ROUNDINGS = ["nearest", "up", "down", "zero"] as const;
export type Rounding = (typeof ROUNDINGS)[number];

const ROUNDING_SHIFT: Readonly<Record<ModeGroup, number>> = { single: 0, other: 2 };
const ROUNDING_FIELDS = 0xf;
const KEEP_INPUT_DENORMALS: Readonly<Record<ModeGroup, number>> = { single: 1 << 4, other: 1 << 6 };
const KEEP_OUTPUT_DENORMALS: Readonly<Record<ModeGroup, number>> = { single: 1 << 5, other: 1 << 7 };
const DX10_CLAMP = 1 << 8;
const IEEE = 1 << 9;
const FP16_OVERFLOW = 1 << 23;

const isSet = (bit: number, context: LoweringContext): boolean => context.assume(MODE, bit) !== 0;

/** gfx12 has no IEEE or DX10 clamp bit. */
export const hasLegacyModes = (context: LoweringContext): boolean => context.target.hasLegacyModes;

export function roundingOf(group: ModeGroup, context: LoweringContext): Rounding {
  const shift = ROUNDING_SHIFT[group];
  return ROUNDINGS[context.assume(MODE, 3 << shift) >>> shift];
}

/** The same context, as if some bits of MODE had this value. */
function overriding(context: LoweringContext, bits: number, value: number): LoweringContext {
  const ofWave = (mask: number) => (mask === 0 ? 0 : context.assume(MODE, mask));
  const assume = (register: number, mask: number) =>
    register === MODE ? ofWave(mask & ~bits) | (value & mask) : context.assume(register, mask);
  return { ...context, assume };
}

const denormalField = (group: ModeGroup): number => KEEP_INPUT_DENORMALS[group] | KEEP_OUTPUT_DENORMALS[group];

export const roundingToNearest = (context: LoweringContext): LoweringContext => overriding(context, ROUNDING_FIELDS, 0);

export const roundingTowardZero = (context: LoweringContext): LoweringContext =>
  overriding(context, ROUNDING_FIELDS, ROUNDING_FIELDS);

export const flushingOutputs = (group: ModeGroup, context: LoweringContext): LoweringContext =>
  overriding(context, KEEP_OUTPUT_DENORMALS[group], 0);

export const flushingDenormals = (group: ModeGroup, context: LoweringContext): LoweringContext =>
  overriding(context, denormalField(group), 0);

export const keepingDenormals = (group: ModeGroup, context: LoweringContext): LoweringContext =>
  overriding(context, denormalField(group), denormalField(group));

export const withoutSaturation = (context: LoweringContext): LoweringContext => overriding(context, FP16_OVERFLOW, 0);

export const flushesInputs = (group: ModeGroup, context: LoweringContext): boolean =>
  !isSet(KEEP_INPUT_DENORMALS[group], context);

export const flushesOutputs = (group: ModeGroup, context: LoweringContext): boolean =>
  !isSet(KEEP_OUTPUT_DENORMALS[group], context);

export const isIeeeMode = (context: LoweringContext): boolean => hasLegacyModes(context) && isSet(IEEE, context);

/** Whether a signalling NaN that arithmetic passes on is made quiet. */
export const quietsNans = (context: LoweringContext): boolean => !hasLegacyModes(context) || isIeeeMode(context);

export const clampsNanToZero = (context: LoweringContext): boolean =>
  !hasLegacyModes(context) || isSet(DX10_CLAMP, context);

/** Whether an f16 or 8-bit float that overflows becomes the largest finite one. */
export const saturatesOverflow = (context: LoweringContext): boolean => isSet(FP16_OVERFLOW, context);

export const obeysOmod = (group: ModeGroup, context: LoweringContext): boolean =>
  !hasLegacyModes(context) || (!isIeeeMode(context) && flushesOutputs(group, context));
