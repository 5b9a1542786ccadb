// MIR does not say where in llc's pipeline it belongs. Its contents show what it has not been through.
import { withoutComments } from "./module-text.js";

export interface Stage {
  /** Where to resume: before the first of these that the pipeline has. */
  readonly passes: readonly string[];
  readonly isGeneric?: boolean;
}

const SSA: Stage = { passes: ["si-fix-sgpr-copies", "finalize-isel"] };
const before = (...passes: string[]): Stage => ({ passes });
const generic = (...passes: string[]): Stage => ({ passes, isGeneric: true });

const GENERIC_CODE = /(?:^|[\s=])G_[A-Z]|%\w+:(?:_|[sva]gpr|vcc)\(/m;
const VIRTUAL_REGISTER = /(?<![\w.])%(?!(?:stack|fixed-stack|bb|ir|ir-block|const|jump-table|subreg)\.)\w+/;
const DEFINED_REGISTERS = /^[ \t]*(.*?) = /gm;
const CONTROL_FLOW_PSEUDO = /\bSI_(?:IF|ELSE|LOOP|END_CF|IF_BREAK|WATERFALL_LOOP|KILL_\w+_TERMINATOR)\b/;
/** What `si-wqm` and the register allocators leave behind. */
const PAST_WHOLE_QUAD_MODE = /\b(?:ENTER_STRICT_W[WQ]M|SI_EARLY_TERMINATE_SCC0|SI_SPILL_\w+)\b/;
const VIRTUAL_SGPR = /%[\w.]+:\w*s(?:reg|gpr)_/;
const SGPR_SPILL = /\bSI_SPILL_S\d+_(?:SAVE|RESTORE)\b/;
const SPILL_IN_LANES = /\bSI_SPILL_S32_TO_VGPR\b/;
const NEEDS_FRAME =
  /%(?:fixed-)?stack\.\d|\bADJCALLSTACK|\bSI_SPILL_\w+_(?:SAVE|RESTORE)\b|\bSI_WHOLE_WAVE_FUNC_SETUP\b/;
const MAY_NEED_FRAME = /= COPY |\bSI_RETURN\b/;
const EXPANDED_AFTER_FRAME =
  /\b(?:COPY|SUBREG_TO_REG|\w+_(?:term|PSEUDO)|SI_(?:RETURN|PC_ADD_REL_OFFSET|SPILL_S32_TO_VGPR|RESTORE_S32_FROM_VGPR)|(?:ENTER|EXIT)_STRICT_W[WQ]M|V_SET_INACTIVE_B32|\w+_INDIRECT_REG_\w+|S_GETPC_B64_pseudo)\b/;
const ORDERED_ACCESS = /:: \(.*\b(?:volatile|non-temporal|monotonic|acquire|release|acq_rel|seq_cst)\b/;
const WAIT = /\bS_WAIT(?:CNT|_\w+CNT)/;

/** The documents of the machine functions, without that of the IR. */
const functionsIn = (mir: string): string[] =>
  withoutComments(mir)
    .split(/^---.*$/m)
    .filter((document) => /^name:/m.test(document));

const bodyOf = (document: string): string => document.split(/^body:.*$/m)[1]?.replace(/^\.\.\.[\s\S]*/m, "") ?? "";
/** Memory operands name stack slots and values of the IR, long after the code has stopped using them. */
const codeOf = (document: string): string => bodyOf(document).replace(/ :: \(.*|;.*/g, "");
const property = (document: string, name: string): string | undefined =>
  new RegExp(`^[ \\t]*${name}:[ \\t]*(\\w+)`, "m").exec(document)?.[1];

/** llc states it. In MIR that is written by hand, each register has one definition, and that is of all of it. */
function isSsa(document: string): boolean {
  const stated = property(document, "isSSA");
  if (stated) return stated === "true";
  const defined = [...codeOf(document).matchAll(DEFINED_REGISTERS)].flatMap(([, list]) => list.match(/%[\w.]+/g) ?? []);
  return new Set(defined).size === defined.length && !defined.some((register) => register.includes(".sub"));
}

function genericStage(documents: readonly string[]): Stage {
  const all = (name: string): boolean => documents.every((document) => property(document, name) === "true");
  if (!all("legalized")) return generic("legalizer");
  if (!all("regBankSelected")) return generic("amdgpu-global-isel-divergence-lowering", "regbankselect");
  return generic("instruction-select");
}

function virtualStage(documents: readonly string[], code: string): Stage {
  if (documents.every(isSsa) && !PAST_WHOLE_QUAD_MODE.test(code)) {
    return documents.some((document) => property(document, "selected") === "true") ? before("finalize-isel") : SSA;
  }
  if (/= PHI\b/.test(code)) return before("phi-node-elimination");
  if (CONTROL_FLOW_PSEUDO.test(code)) return before("si-lower-control-flow");
  if (SPILL_IN_LANES.test(code) && !SGPR_SPILL.test(code) && !VIRTUAL_SGPR.test(code))
    return before("si-pre-allocate-wwm-regs");
  return before(PAST_WHOLE_QUAD_MODE.test(code) ? "amdgpu-pre-ra-long-branch-reg" : "twoaddressinstruction");
}

function physicalStage(documents: readonly string[], code: string): Stage {
  const stated = documents.map((document) => property(document, "isCalleeSavedInfoValid"));
  const mayLackFrame = stated.includes("false") || (!stated.includes("true") && MAY_NEED_FRAME.test(code));
  if (SGPR_SPILL.test(code)) return before("si-lower-sgpr-spills");
  if (mayLackFrame || NEEDS_FRAME.test(code)) return before("si-fix-vgpr-copies");
  if (EXPANDED_AFTER_FRAME.test(code)) return before("postrapseudos");
  const isOrdered = documents.some((document) => ORDERED_ACCESS.test(bodyOf(document)));
  if (/\bATOMIC_FENCE\b/.test(code) || (isOrdered && !WAIT.test(code))) return before("si-memory-legalizer");
  return before("si-insert-waitcnts");
}

/** Absent if no function has been selected or translated, so that the file is only IR. */
export function stageOf(mir: string): Stage | undefined {
  const documents = functionsIn(mir).filter((document) => bodyOf(document).trim() !== "");
  if (documents.length === 0) return undefined;
  const unselected = documents.filter((document) => GENERIC_CODE.test(codeOf(document)));
  if (unselected.length > 0) return genericStage(unselected);
  const code = documents.map(codeOf).join("\n");
  // Before selection ends, a function may need no register at all.
  const isVirtual = VIRTUAL_REGISTER.test(code) || /\bSI_CALL_ISEL\b/.test(code);
  return isVirtual ? virtualStage(documents, code) : physicalStage(documents, code);
}

/** The IR of such a file, with its lines where they were. */
export const irOf = (mir: string): string | undefined => {
  const [, lead, ir] = /^([\s\S]*?^--- \|.*)([\s\S]*?)^(?:\.\.\.|---)/m.exec(mir) ?? [];
  return ir === undefined ? undefined : lead.replace(/.+/g, "") + ir;
};
