import type { Format, Instruction } from "../instruction.js";
import { type RegisterUse, registerUse, type UsedRange, type WaveMode } from "../register-use.js";
import { EXEC } from "../registers.js";
import { type MatrixTiming, matrixTiming } from "./matrix-timing.js";

/** "other" is for exports and parameter loads. */
export type Unit = "salu" | "smem" | "valu" | "vmem" | "lds" | "other";

const UNITS: Record<Format, Unit> = {
  sop1: "salu",
  sop2: "salu",
  sopc: "salu",
  sopk: "salu",
  sopp: "salu",
  smem: "smem",
  vop1: "valu",
  vop2: "valu",
  vopc: "valu",
  vop3: "valu",
  vop3p: "valu",
  vopd: "valu",
  vinterp: "valu",
  ldsdir: "other",
  ds: "lds",
  mubuf: "vmem",
  mtbuf: "vmem",
  flat: "vmem",
  global: "vmem",
  scratch: "vmem",
  image: "vmem",
  exp: "other",
};

/** The groups of mnemonics that rules speak of. */
const CLASSES = {
  transcendental: /^v_(s_)?(exp|log|rcp|rsq|sqrt|sin|cos)_/,
  dot: /^v_dot/,
  wmma: /^v_s?wmma/,
  permlane: /^v_permlane/,
  comparesToExec: /^v_cmpx_/,
  readsLane: /^v_read(first)?lane_/,
  selectsLane: /^v_(read|write)lane_/,
  readsMask: /^v_(dual_)?(cndmask|div_fmas|(add|sub|subrev)_co_ci)_/,
  divFmas: /^v_div_fmas_/,
  fmaF64: /^v_fmac?_f64/,
  setsHardwareRegister: /^s_setreg_/,
  getsHardwareRegister: /^s_getreg_/,
  waitsForAlu: /^s_(waitcnt_depctr|wait_alu)$/,
  waitsForMemory: /^s_(waitcnt$|wait_\w+cnt|wait_idle)/,
  leavesFunction: /^s_(setpc|swappc|call)_/,
};

export type Classes = Readonly<Record<keyof typeof CLASSES, boolean>>;
const classesByMnemonic = new Map<string, Classes>();

function classesOf(mnemonic: string): Classes {
  let classes = classesByMnemonic.get(mnemonic);
  if (!classes) {
    const tests = Object.entries(CLASSES).map(([name, pattern]) => [name, pattern.test(mnemonic)]);
    classes = Object.fromEntries(tests) as Classes;
    classesByMnemonic.set(mnemonic, classes);
  }
  return classes;
}

/** What the rules need to know of an instruction. */
export interface Traits {
  readonly instruction: Instruction;
  readonly unit: Unit;
  readonly is: Classes;
  readonly matrix?: MatrixTiming;
  /** How many wait states it puts between its neighbours. */
  readonly waitStates: number;
  readonly vectorReads: readonly UsedRange[];
  readonly vectorWrites: readonly UsedRange[];
  /** Without the EXEC that every vector instruction runs under. */
  readonly scalarReads: readonly UsedRange[];
  readonly scalarWrites: readonly UsedRange[];
}

/** The most wait states that one `s_nop` gives on gfx9. */
export const LONGEST_NOP = 16;

const isVector = (range: UsedRange): boolean => range.file === "vector";
const isScalar = (range: UsedRange): boolean => range.file === "scalar";
const isScalarSource = (range: UsedRange): boolean =>
  isScalar(range) && (range.register !== EXEC || range.role !== undefined);

export function traitsOf(
  instruction: Instruction,
  mode: WaveMode,
  { reads, writes }: RegisterUse = registerUse(instruction, mode),
): Traits {
  const { mnemonic, format, modifiers } = instruction;
  return {
    instruction,
    unit: UNITS[format],
    is: classesOf(mnemonic),
    matrix: format === "vop3p" ? matrixTiming(instruction, mode.target) : undefined,
    waitStates: mnemonic === "s_nop" ? ((modifiers.simm16 ?? 0) % LONGEST_NOP) + 1 : 1,
    vectorReads: reads.filter(isVector),
    vectorWrites: writes.filter(isVector),
    scalarReads: reads.filter(isScalarSource),
    scalarWrites: writes.filter(isScalar),
  };
}

/** Whether it is a vector memory, LDS or export instruction. */
export const movesVectorData = ({ unit, instruction }: Traits): boolean =>
  unit === "vmem" || unit === "lds" || instruction.format === "exp";

const HARDWARE_REGISTER_ID = 0x3f;

/** Which register an `s_getreg` or `s_setreg` names. */
export const hardwareRegisterOf = ({ instruction }: Traits): number =>
  (instruction.modifiers.simm16 ?? 0) & HARDWARE_REGISTER_ID;
