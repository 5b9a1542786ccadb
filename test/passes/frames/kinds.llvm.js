// Each way in which lower-frame differs from llc-22: ours runs right, and llc's does not.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { KINDS } from "../../../tools/hand-mir/frames/kinds.js";
import { whatGoesWrong } from "../../../tools/hand-mir/frames/running.js";
import { DESCRIPTOR, EXEC, names, nop, outcomeOf, POINTERS, roundTrip } from "./support.js";

const BUFFER = { ...POINTERS, scratchRSrcReg: DESCRIPTOR };
const CALLS = { hasCalls: true, adjustsStack: true };
const object = (id, size, type = "default") => ({ id, size, type, alignment: 4 });
const addressOf = (name) =>
  `$sgpr8_sgpr9 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @${name}, target-flags(amdgpu-rel32-hi) @${name}, implicit-def $scc`;
const CALL = [addressOf("callee"), "$sgpr30_sgpr31 = SI_CALL $sgpr8_sgpr9, @callee, csr_amdgpu"];
const CALLEE = { name: "callee", signature: "hidden void @callee()", body: ["SI_RETURN"] };
const SET_SCC = "S_CMP_EQ_U32 0, 0, implicit-def $scc";
const USE_SCC = "S_NOP 0, implicit $scc";
const store = (offset) => `SCRATCH_STORE_DWORD_SADDR $vgpr0, %stack.0, ${offset}, 0, ${EXEC}, implicit $flat_scr`;

/** Ends the function, with a trap unless v1 points at what `store` has stored. */
const checkPointer = [
  `$vgpr1 = SCRATCH_LOAD_DWORD $vgpr1, 0, 0, ${EXEC}, implicit $flat_scr`,
  `V_CMP_NE_U32_e32 $vgpr0, $vgpr1, implicit-def $vcc, ${EXEC}`,
  "S_CBRANCH_VCCNZ %bb.2, implicit $vcc",
  "bb.1:",
  "SI_RETURN",
  "bb.2:",
  "S_TRAP 2",
];
/** Every SGPR but s8 that a function may change. */
const CROWD = [0, 40, 56, 72, 88]
  .flatMap((first) => names("sgpr", first, first + 8))
  .concat(names("sgpr", 9, 30), "$vcc");

const EXAMPLES = {
  "no descriptor to set up": {
    target: "gfx900",
    signature: "amdgpu_kernel void @f()",
    info: { ...POINTERS, isEntryFunction: true },
    stack: [object(0, 4)],
    body: ["S_ENDPGM 0"],
    symptom: /operand 0 of S_MOV_B32/,
  },
  "inactive lanes of a temporary": {
    target: "gfx1100",
    info: { ...POINTERS, wwmReservedRegs: ["$vgpr0"], sgprForEXECCopy: "$sgpr105" },
    stack: [object(0, 8192), object(1, 4, "spill-slot")],
    body: ["liveins: $vgpr0", SET_SCC, ...roundTrip("WWM_V32", "$vgpr0", 1), USE_SCC, "SI_RETURN"],
    symptom: /inactive lanes of v1/,
  },
  "inactive lanes of an AGPR": {
    target: "gfx90a",
    info: { ...BUFFER, hasSpilledVGPRs: true, wwmReservedRegs: ["$vgpr0"], sgprForEXECCopy: "$sgpr100_sgpr101" },
    stack: [object(0, 4, "spill-slot")],
    body: ["liveins: $vgpr0", ...roundTrip("WWM_V32", "$vgpr0", 0), "SI_RETURN"],
    symptom: /returns with a0 changed/,
  },
  "callee-saved VGPR for AGPR copies": {
    target: "gfx908",
    passes: "si-lower-sgpr-spills,prologepilog",
    info: BUFFER,
    frameInfo: CALLS,
    stack: [object(0, 4, "spill-slot")],
    body: [...CALL, `$agpr0 = V_ACCVGPR_WRITE_B32_e64 1, ${EXEC}`, ...roundTrip("A32", "$agpr0", 0), "SI_RETURN"],
    others: [CALLEE],
    symptom: /returns with v41 changed/,
  },
  "spill over a saved pointer": {
    target: "gfx942",
    signature: 'void @f() "frame-pointer"="all"',
    info: { ...POINTERS, hasSpilledVGPRs: true },
    stack: [object(0, 4, "spill-slot")],
    body: [
      nop("implicit-def", [...CROWD, "$sgpr8"]),
      `$agpr1 = V_ACCVGPR_WRITE_B32_e64 9, ${EXEC}`,
      ...roundTrip("A32", "$agpr1", 0),
      "SI_RETURN",
    ],
    symptom: /returns with s33 changed/,
  },
  "VGPR in a scalar instruction": {
    target: "gfx900",
    info: BUFFER,
    stack: [object(0, 4), object(1, 4)],
    body: [SET_SCC, "$sgpr8 = S_MUL_I32 %stack.1, 1", USE_SCC, "SI_RETURN"],
    symptom: /operand 1 of S_MUL_I32/,
  },
  "two SGPRs in a vector add": {
    target: "gfx942",
    info: POINTERS,
    stack: [object(0, 8)],
    body: [
      "liveins: $vgpr0",
      store(4),
      "$sgpr8 = S_MOV_B32 4",
      `$vgpr1 = V_ADD_U32_e64 $sgpr8, %stack.0, 0, ${EXEC}`,
      ...checkPointer,
    ],
    symptom: /constant bus|scalar/i,
  },
  "sum of zeros": {
    target: "gfx942",
    info: POINTERS,
    stack: [object(0, 4)],
    body: ["liveins: $vgpr0", store(0), `$vgpr1 = V_ADD_U32_e32 0, %stack.0, ${EXEC}`, ...checkPointer],
    symptom: /scratch that nothing has written/,
  },
  "sum with no SGPR free": {
    target: "gfx942",
    info: POINTERS,
    stack: [object(0, 8)],
    body: [
      "liveins: $vgpr0",
      store(4),
      nop("implicit-def", CROWD),
      "$sgpr8 = S_MOV_B32 4",
      "$sgpr8 = S_ADD_I32 %stack.0, $sgpr8, implicit-def dead $scc",
      nop("implicit", CROWD),
      "$vgpr1 = COPY $sgpr8",
      ...checkPointer,
    ],
    symptom: /scratch that nothing has written/,
  },
  "frame pointer of an empty frame": {
    target: "gfx1100",
    signature: 'void @f() "stackrealign"',
    info: POINTERS,
    frameInfo: CALLS,
    body: ["SI_RETURN"],
    symptom: /returns with s33 at/,
  },
  "frame pointer of a chain function": {
    target: "gfx1100",
    signature: "amdgpu_cs_chain void @f()",
    info: { ...POINTERS, isChainFunction: true },
    frameInfo: { ...CALLS, hasTailCall: true },
    stack: [object(0, 4)],
    body: [...CALL, addressOf("next"), "SI_CS_CHAIN_TC_W32 $sgpr8_sgpr9, @next, 0, -1, amdgpu_allvgprs"],
    others: [CALLEE, { name: "next", signature: "hidden amdgpu_cs_chain void @next()", body: ["S_ENDPGM 0"] }],
    symptom: /depends on s33, which nothing has written/,
  },
  "lanes of a whole-wave function": {
    target: "gfx1200",
    signature: "amdgpu_gfx_whole_wave void @f(i1 %active)",
    info: { ...POINTERS, isWholeWaveFunction: true },
    body: [
      `$sgpr0 = SI_WHOLE_WAVE_FUNC_SETUP implicit-def $exec, ${EXEC}`,
      "S_CMP_LG_U32 $exec_lo, -1, implicit-def $scc",
      "S_CBRANCH_SCC1 %bb.2, implicit $scc",
      "bb.1:",
      "liveins: $sgpr0",
      "SI_WHOLE_WAVE_FUNC_RETURN $sgpr0",
      "bb.2:",
      "S_TRAP 2",
    ],
    symptom: /trap/,
  },
  "block beyond v255": {
    target: "gfx1200",
    flags: "-mattr=+block-vgpr-csr",
    info: POINTERS,
    body: [`$vgpr249 = V_MOV_B32_e32 1, ${EXEC}`, "SI_RETURN"],
    symptom: /there is no register/,
  },
  "saves of a local function": {
    target: "gfx1100",
    signature: "internal void @f() norecurse",
    info: POINTERS,
    body: [`$vgpr41 = V_MOV_B32_e32 1, ${EXEC}`, "SI_RETURN"],
    symptom: /returns with v41 changed/,
  },
};

for (const { name, explains } of KINDS) {
  test(name, async () => {
    const outcome = await outcomeOf(EXAMPLES[name]);
    const { mir, target, ours, llvm } = outcome;
    assert.ok(explains(outcome), "the kind does not know its example");
    assert.is(await whatGoesWrong(ours, mir, target), undefined);
    const symptom = (await whatGoesWrong(llvm, mir, target)) ?? "nothing";
    assert.match(symptom, EXAMPLES[name].symptom, `llc's answer gives: ${symptom}`);
  });
}

test.run();
