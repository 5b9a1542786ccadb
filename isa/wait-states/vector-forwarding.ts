// Results that the VALU of gfx11 and gfx12 forwards too late, or not at all.

import { sharedBits, sharedRange } from "../register-use.js";
import { EXEC } from "../registers.js";
import { aluCountOf, aluWait, copyToItself, VECTOR_NOP } from "./cures.js";
import { aged, type HazardRule, NONE, nameOf, type Step } from "./rule.js";
import { movesVectorData, type Traits } from "./traits.js";

const drainsValu = (traits: Traits): boolean => movesVectorData(traits) || aluCountOf(traits, "va_vdst") === 0;

const MOST_VALUS_AFTER_TRANSCENDENTAL = 5;

/** The age counts VALU instructions, and the trail holds the one transcendental that may be among them. */
export const TRANSCENDENTAL_USE: HazardRule = {
  opens: ({ is, vectorWrites }) => (is.transcendental ? vectorWrites : NONE),
  check({ registers }, next, { target }) {
    const shared = next.unit === "valu" && sharedBits(next.vectorReads, registers);
    if (!shared) return undefined;
    const message = `a VALU instruction reads ${nameOf(shared)} while a transcendental may still be computing it`;
    return { message, cure: aluWait("va_vdst", 0, target) };
  },
  advance(window, next) {
    const { unit, is } = next.traits;
    if (unit !== "valu") return drainsValu(next.traits) ? undefined : window;
    if (window.age === MOST_VALUS_AFTER_TRANSCENDENTAL) return undefined;
    if (!is.transcendental) return aged(window, window.age + 1);
    return window.trail.length > 0 ? undefined : aged(window, window.age + 1, [next]);
  },
};

const MOST_VALUS_BETWEEN_WRITES = 2;
const MOST_VALUS_AFTER_WRITES = 4;

const writesExec = ({ unit, scalarWrites }: Traits): boolean =>
  unit === "salu" && scalarWrites.some(({ register }) => register >> 1 === EXEC >> 1);

/** The age counts VALU instructions. The trail starts at the write of EXEC, and goes on with those after it. */
export const PARTIAL_FORWARDING: HazardRule = {
  opens: ({ unit, vectorWrites }) => (unit === "valu" ? vectorWrites : NONE),
  check({ registers, age, trail }, next, { target }) {
    const before = next.unit === "valu" && trail.length > 1 && sharedBits(next.vectorReads, registers);
    if (!before) return undefined;
    const writeOf = ({ traits }: Step) => sharedBits(next.vectorReads, traits.vectorWrites);
    const latest = trail.findLast(writeOf);
    const after = latest && writeOf(latest);
    if (!after) return undefined;
    const valusAfter = trail.length - 1 - trail.lastIndexOf(latest);
    if (valusAfter > MOST_VALUS_AFTER_WRITES || age - valusAfter - 1 > MOST_VALUS_BETWEEN_WRITES) return undefined;
    // One tuple that was written in two parts is a single source.
    if (next.vectorReads.some((source) => sharedRange([source], [before]) && sharedRange([source], [after]))) {
      return undefined;
    }
    return {
      message: `a VALU instruction reads ${nameOf(before)} and ${nameOf(after)}, written just before and just after a change of exec`,
      cure: aluWait("va_vdst", 0, target),
    };
  },
  advance(window, next) {
    const { traits } = next;
    const execChanged = window.trail.length > 0;
    if (drainsValu(traits)) return undefined;
    if (traits.unit !== "valu") return !execChanged && writesExec(traits) ? aged(window, window.age, [next]) : window;
    const longest = MOST_VALUS_BETWEEN_WRITES + (execChanged ? 1 + MOST_VALUS_AFTER_WRITES : 0);
    if (window.age === longest || sharedRange(traits.vectorWrites, window.registers)) return undefined;
    return aged(window, window.age + 1, execChanged ? [...window.trail, next] : NONE);
  },
};

export const PERMLANE_AFTER_COMPARE: HazardRule = {
  opens: ({ is, scalarWrites }) => (is.comparesToExec ? scalarWrites : NONE),
  check(_, { is, vectorReads }) {
    if (!is.permlane) return undefined;
    const message = "a lane permutation follows v_cmpx with no other VALU instruction between them";
    return { message, cure: [copyToItself(vectorReads[0].register)] };
  },
  advance: (window, { traits }) =>
    traits.unit === "valu" && traits.instruction.mnemonic !== "v_nop" ? undefined : window,
};

export const WMMA_CHAIN: HazardRule = {
  opens: ({ is, vectorWrites }) => (is.wmma ? vectorWrites : NONE),
  check({ registers }, { is, instruction, vectorReads }) {
    if (!is.wmma) return undefined;
    const accumulator = instruction.mnemonic.startsWith("v_swmmac") ? "dst" : "src2";
    const factors = vectorReads.filter(({ role }) => role !== accumulator);
    const shared = sharedRange(factors, registers);
    if (!shared) return undefined;
    return { message: `a WMMA multiplies ${nameOf(shared)}, the result of the WMMA just before`, cure: [VECTOR_NOP] };
  },
  advance: (window, { traits }) => (traits.unit === "valu" ? undefined : window),
};
