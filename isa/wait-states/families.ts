import type { WaveMode } from "../register-use.js";
import type { Family } from "../targets.js";
import { EXPERT_MODE_RULES } from "./expert-mode.js";
import { DOT_RULES, GFX9_RULES, GFX942_RULES, GFX950_RULES, wideStoreRule } from "./gfx9.js";
import { GFX90A_MATRIX_RULES, GFX908_MATRIX_RULES, GFX942_MATRIX_RULES, GFX950_MATRIX_RULES } from "./matrix.js";
import type { HazardRule } from "./rule.js";
import { MASK_READ, MASK_REWRITTEN, REWRITE_AFTER_VALU_READ } from "./scalar-rewrites.js";
import { PARTIAL_FORWARDING, PERMLANE_AFTER_COMPARE, TRANSCENDENTAL_USE, WMMA_CHAIN } from "./vector-forwarding.js";

const GFX900 = [...GFX9_RULES, wideStoreRule(1)];
const GFX942 = [...GFX9_RULES, wideStoreRule(2), ...DOT_RULES, ...GFX942_RULES];
const GFX1150 = [PERMLANE_AFTER_COMPARE, WMMA_CHAIN];
const GFX1100 = [...GFX1150, TRANSCENDENTAL_USE];
const GFX11_WAVE64 = [PARTIAL_FORWARDING, MASK_READ, MASK_REWRITTEN];

const RULES: Record<Family, readonly HazardRule[]> = {
  gfx900: GFX900,
  gfx906: GFX900,
  gfx908: [...GFX900, ...GFX908_MATRIX_RULES],
  gfx90a: [...GFX900, ...DOT_RULES, ...GFX90A_MATRIX_RULES],
  gfx942: [...GFX942, ...GFX942_MATRIX_RULES],
  gfx950: [...GFX942, ...GFX950_RULES, ...GFX950_MATRIX_RULES],
  gfx1030: [],
  gfx1100: GFX1100,
  gfx1150: GFX1150,
  gfx1200: [...GFX1150, REWRITE_AFTER_VALU_READ, ...EXPERT_MODE_RULES],
};

const WAVE64_RULES: Partial<Record<Family, readonly HazardRule[]>> = {
  gfx1100: [...GFX1100, ...GFX11_WAVE64],
  gfx1150: [...GFX1150, ...GFX11_WAVE64],
};

export function rulesOf({ target, waveSize }: WaveMode): readonly HazardRule[] {
  return (waveSize === 64 && WAVE64_RULES[target.family]) || RULES[target.family];
}

const RULE_IDS = new Map([RULES, WAVE64_RULES].flatMap((table) => Object.values(table).flat()).map((r, id) => [r, id]));

export const idOf = (rule: HazardRule): number | undefined => RULE_IDS.get(rule);
