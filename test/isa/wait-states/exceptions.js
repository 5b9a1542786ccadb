// Where `lint --strict` and llc-22 may differ. docs/hazards.md gives the reason for each, under the same name.
import { targetNamed } from "#isa/targets.js";
import { xnackOf } from "#isa/wait-states/index.js";

const ofKind =
  (...kinds) =>
  ({ finding }) =>
    kinds.includes(finding.kind);
const anyLine = (lines, pattern) => lines.some((line) => pattern.test(line));
const joinsMatrixWork = (lines) =>
  anyLine(lines, /^\.LBB/) && (anyLine(lines, /accvgpr/) || lines.filter((line) => line.includes("mfma")).length > 1);

const COUNTER_WAIT = /^s_wait\w*cnt\w* (?!depctr)/;
const PARAMETER_LOAD = /^l?ds_(param|direct)_load/;
const TRANSCENDENTAL = /^v_(s_)?(exp|log|rcp|rsq|sqrt|sin|cos)_/;
const WRITES_HALF_OF_VCC = /^(?!\w*(store|s_cmp|setreg))\S+ vcc_(lo|hi)/;
const SALU_READS_SGPR = /^s_(cmp|setreg|cbranch_vcc)|^s_(?!load|buffer|wait)\w+ [^,]+,.*\b(s\d|s\[|vcc|ttmp)/;
const HALF_LOAD = /(load|read)\w*_d16/;
const WIDE_SHIFT = /^v_(lsh[lr]|ashr)rev_[bi]64/;
const COPY_TO_ITSELF = /^v_mov_b32_e32 (v\d+), \1$/;

/** Findings in padded code. Each gets the `finding` and the `lines` of its sequence, and the mode. */
export const ALARMS = {
  "avoided earlier": ({ finding }) =>
    ["result-over-source", "result-over-factor", "operand-form"].includes(finding.kind) ||
    finding.message.includes("not aligned"),
  "never emitted": ({ finding: { message, at } }) => /VSKIP|vskip|src_(vcc|exec)z/.test(message + at.instruction),
  "unknown accumulator": ({ finding }) => /^v_(pk_fmac|cvt_pkaccum)_/.test(finding.at.instruction),
  "only its own": ofKind("end-after-gds", "dealloc-without-nop"),
  "mended since": (alarm, { targetId }) =>
    ofKind("store-data-with-soffset", "mfma-mixed-chain", "expert-valu-source")(alarm) ||
    (ofKind("shift-amount")(alarm) && !targetId.startsWith("gfx90a")),
  "first check only": ({ finding: { kind, at } }) =>
    ["lost-interlock", "accvgpr-move"].includes(kind) && / (gds|lds)$|addtid/.test(at.instruction),
  "mixed paths": ({ finding, lines }) => finding.kind.startsWith("mfma-") && joinsMatrixWork(lines),
  "DPP compare": ({ finding: { kind, related } }) =>
    kind === "permlane-after-cmpx" && /^v_cmpx_\w+_e64_dpp/.test(related[0].instruction),
  "late copy": ({ finding: { kind, at, related } }) =>
    kind.startsWith("expert-") && [at, ...related].some(({ instruction }) => COPY_TO_ITSELF.test(instruction)),
};

/** Additions that bring no finding. Each gets the line that was `added` or changed from `given`, and those `before` and `after`. */
export const MISSES = {
  "VCCZ at entry": ({ added, before }) => added === "s_mov_b64 vcc, vcc" && !anyLine(before, WRITES_HALF_OF_VCC),
  "half a load": ({ added, before, after }, { targetId }) => {
    const hasClauses = xnackOf(targetNamed(targetId), targetId) !== "off";
    const padded = after.find((line) => !line.startsWith("s_nop"));
    return added.startsWith("s_nop") && anyLine([padded, ...(hasClauses ? before.slice(-5) : [])], HALF_LOAD);
  },
  "class compare": ({ added, before }) =>
    added.startsWith("s_nop") && anyLine(before, /^v_cmpx?_class_\w+_sdwa (?!vcc)/),
  "moved amount": ({ added, before, after }) =>
    added.startsWith("s_nop") && anyLine(before, /^v_(mov_b32_e32|swap_b32) v\d+, v7$/) && anyLine(after, WIDE_SHIFT),
  "spare VGPRs": ({ given = "", before, after }) =>
    WIDE_SHIFT.test(given) && anyLine([given, ...before, ...after], /\ba[\d[]|\bv(\[\d+:)?(9|\d\d)/),
  "mixed paths": ({ added, before }) => added.startsWith("s_nop") && joinsMatrixWork(before),
  "scalar write-back": ({ before, after }) => anyLine(before, /^ds_gws/) && after[0] === "s_dcache_wb",
  priority: ({ given = "", before }) => given.startsWith("s_setprio") || before.slice(-4).includes("s_setprio 0"),
  "completed access": ({ added, before }) => /vsrc[(:]/.test(added) && anyLine(before, COUNTER_WAIT),
  "other half": ({ added, before }) => /vsrc[(:]/.test(added) && anyLine(before, /store_\w*d16_hi/),
  "any transcendental": ({ added, before }) => PARAMETER_LOAD.test(added) && anyLine(before, TRANSCENDENTAL),
  "wait given": ({ added, before, after }) =>
    (added.match(/vdst|vsrc|[sv]a_sdst|va_vcc/g) ?? []).some((counter) =>
      anyLine([...before, after[0]], new RegExp(`${counter}(\\(|:0)`)),
    ),
  "SALU read": ({ added, before }) => /va_(sdst|vcc)/.test(added) && anyLine(before, SALU_READS_SGPR),
};
