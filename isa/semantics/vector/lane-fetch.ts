import { unsupported } from "../../errors.js";
import type { Instruction } from "../../instruction.js";
import { EXEC } from "../../registers.js";
import { type Expr, laneId, OPS, scalar, toExpr, type Value, vectorAt } from "../expr.js";
import { geU, ne, testBit } from "../logic.js";
import type { LoweringContext } from "../operation.js";

// Sources that come from another lane: DPP16, DPP8 and the permlanes.

const { add, and, ltU, mul, or, select, shl, shrU, sub, xor } = OPS;

export interface LaneFetch {
  read(register: number): Expr;
  /** A flag for the lanes that are written. */
  readonly when: Expr;
}

export interface Route {
  readonly lane: Expr;
  /** A flag for whether there is such a lane. */
  readonly exists?: Expr;
}

export interface FetchRules {
  readonly fetchesInactive: boolean;
  /** Whether a lane with no source reads zero. If not, it is not written. */
  readonly readsZero: boolean;
}

export const ROW_LANES = 16;
export const laneInRow = and(laneId, ROW_LANES - 1);
export const rowStart = and(laneId, -ROW_LANES);
export const quadStart = and(laneId, -4);

export function isActive(lane: Value, { waveSize }: LoweringContext): Expr {
  const word = waveSize === 32 ? scalar(EXEC) : select(testBit(lane, 5), scalar(EXEC + 1), scalar(EXEC));
  return testBit(word, lane);
}

export function fetchAlong({ lane, exists }: Route, rules: FetchRules, context: LoweringContext): LaneFetch {
  const hasSource = and(exists ?? -1, rules.fetchesInactive ? -1 : isActive(lane, context));
  if (rules.readsZero) return { read: (register) => and(hasSource, vectorAt(register, lane)), when: toExpr(-1) };
  return { read: (register) => vectorAt(register, lane), when: hasSource };
}

const withinRow = (lane: Value): Expr => or(rowStart, and(lane, ROW_LANES - 1));

/** Controls below this are `quad_perm`. */
const FIRST_ROW_CONTROL = 0x100;

/** By `dpp_ctrl` without its low four bits, which are the argument. */
const ROW_ROUTES: Readonly<Record<number, ((argument: number) => Route) | undefined>> = {
  /** row_shl, row_shr, row_ror, row_share or row_newbcast, and row_xmask. */
  256: (count) => ({ lane: add(laneId, count), exists: ltU(laneInRow, ROW_LANES - count) }),
  272: (count) => ({ lane: sub(laneId, count), exists: geU(laneInRow, count) }),
  288: (count) => ({ lane: withinRow(sub(laneId, count)) }),
  336: (lane) => ({ lane: or(rowStart, lane) }),
  352: (mask) => ({ lane: xor(laneId, mask) }),
};

const FIXED_ROUTES: Readonly<Record<number, (() => Route) | undefined>> = {
  /** wave_shl, wave_rol, wave_shr and wave_ror, which only wave64 has. */
  304: () => ({ lane: add(laneId, 1), exists: ne(laneId, 63) }),
  308: () => ({ lane: add(laneId, 1) }),
  312: () => ({ lane: sub(laneId, 1), exists: ne(laneId, 0) }),
  316: () => ({ lane: sub(laneId, 1) }),
  /** row_mirror, row_half_mirror, row_bcast:15 and row_bcast:31. */
  320: () => ({ lane: xor(laneId, 15) }),
  321: () => ({ lane: xor(laneId, 7) }),
  322: () => ({ lane: sub(rowStart, 1), exists: geU(laneId, 16) }),
  323: () => ({ lane: toExpr(31), exists: geU(laneId, 32) }),
};

function dpp16Route(control: number): Route {
  if (control < FIRST_ROW_CONTROL) return { lane: or(quadStart, and(shrU(control, shl(and(laneId, 3), 1)), 3)) };
  const route = FIXED_ROUTES[control]?.() ?? ROW_ROUTES[control & ~15]?.(control & 15);
  if (route) return route;
  throw unsupported(`the DPP control 0x${control.toString(16)} is reserved`);
}

/** `row_mask` has a bit for each row of a wave, and `bank_mask` one for each quad of a row. */
const isEnabled = (mask: number, index: Expr): Value => (mask === 15 ? -1 : testBit(mask, index));

/** How the first source is fetched, if the instruction has DPP. */
export function dppFetch({ extension, modifiers }: Instruction, context: LoweringContext): LaneFetch | undefined {
  if (extension !== "dpp16" && extension !== "dpp8") return undefined;
  const { dpp8 = 0, dpp_ctrl = 0, row_mask = 0, bank_mask = 0, bound_ctrl, fi } = modifiers;
  const fetchesInactive = Boolean(fi);
  if (extension === "dpp8") {
    const lane = or(and(laneId, -8), and(shrU(dpp8, mul(and(laneId, 7), 3)), 7));
    return fetchAlong({ lane }, { fetchesInactive, readsZero: true }, context);
  }
  const { read, when } = fetchAlong(dpp16Route(dpp_ctrl), { fetchesInactive, readsZero: Boolean(bound_ctrl) }, context);
  const enabled = and(isEnabled(row_mask, shrU(laneId, 4)), isEnabled(bank_mask, shrU(laneInRow, 2)));
  return { read, when: and(when, enabled) };
}
