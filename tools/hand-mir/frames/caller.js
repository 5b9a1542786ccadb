// A kernel in MIR that calls `f`. It gives the low registers a value in every lane first, and afterwards uses
// those whose loss is reported only at a use: the inactive lanes of a0, and v41 in a local function.
import { documentOf, tuple } from "./setting.js";

const EXEC = "implicit $exec";
const DESCRIPTOR = tuple("sgpr", 0, 4);
const MARKED_VGPRS = 64;
const MARK = 1000;

function argumentInfo(target, isFlat) {
  if (target.scratch !== "buffer") return {};
  const [name, count] = isFlat ? ["flatScratchInit", 2] : ["privateSegmentBuffer", 4];
  return {
    [name]: { reg: tuple("sgpr", 0, count) },
    workGroupIDX: { reg: tuple("sgpr", count) },
    privateSegmentWaveByteOffset: { reg: tuple("sgpr", count + 1) },
  };
}

export function callerOf(target, features) {
  const isFlat = target.scratch !== "buffer" || features.includes("+enable-flat-scratch");
  const isWave32 = target.hasWave32 && !features.includes("+wavefrontsize64");
  const [exec, mask, copy] = isWave32 ? ["$exec_lo", "B32", "$sgpr20"] : ["$exec", "B64", "$sgpr20_sgpr21"];
  const flip = (how) => `${copy} = S_${how}_SAVEEXEC_${mask} -1, implicit-def $exec, implicit-def $scc, ${EXEC}`;
  const trapUnless = (register, value, next) => [
    `V_CMP_NE_U32_e32 ${value}, ${register}, implicit-def $vcc, ${EXEC}`,
    "S_CBRANCH_VCCNZ %bb.9, implicit $vcc",
    `${next}:`,
  ];
  const withAgprs = (...lines) => (target.accumulators === "none" ? [] : lines);
  const [low, high] = ["lo", "hi"].map((word) => `target-flags(amdgpu-rel32-${word}) @f`);
  const machineFunctionInfo = { isEntryFunction: true, argumentInfo: argumentInfo(target, isFlat) };
  // With a frame of its own, the callee's does not start at 0.
  return documentOf({ name: "caller", stack: [{ id: 0, size: 64, alignment: 4 }], machineFunctionInfo }, [
    "bb.0:",
    flip("OR"),
    ...Array.from({ length: MARKED_VGPRS }, (_, at) => `$vgpr${at} = V_MOV_B32_e32 ${MARK + at}, ${EXEC}`),
    ...withAgprs(`$agpr0 = V_ACCVGPR_WRITE_B32_e64 $vgpr1, ${EXEC}`),
    `${exec} = S_MOV_${mask} ${copy}`,
    ...(isFlat ? [] : [`${tuple("sgpr", 48, 4)} = COPY ${DESCRIPTOR}`]),
    `$sgpr16_sgpr17 = SI_PC_ADD_REL_OFFSET ${low}, ${high}, implicit-def $scc`,
    "$sgpr30_sgpr31 = SI_CALL $sgpr16_sgpr17, @f, csr_amdgpu",
    ...trapUnless("$vgpr41", MARK + 41, "bb.1"),
    ...withAgprs(
      flip("XOR"),
      `$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr0, ${EXEC}`,
      ...trapUnless("$vgpr0", MARK + 1, "bb.2"),
    ),
    "S_ENDPGM 0",
    "bb.9:",
    "S_TRAP 2",
  ]);
}
