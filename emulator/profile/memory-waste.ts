// Ranks what a kernel could spare its memories: bank conflicts, scattered accesses and spills.
import type { Operand } from "../../isa/instruction.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import type { Site } from "../code/site.js";
import { Space } from "../state/in-flight.js";
import { type AccountsByAddress, trafficOf } from "./costs.js";
import type { Account } from "./ledger.js";
import type { InstructionCost, Profile, Spill } from "./profile.js";
import { byCycles } from "./sums.js";

export function bankConflictsOf(instructions: readonly InstructionCost[]): Profile["bankConflicts"] {
  const all = instructions.map(({ at, memory }) => ({ address: at.address, cycles: memory?.bankConflictCycles ?? 0 }));
  return all.filter(({ cycles }) => cycles > 0).sort(byCycles);
}

/** Neighbouring bytes that start inside a line take one more, so an access is scattered only beyond that. */
export function scatteredAccessesOf(instructions: readonly InstructionCost[]): Profile["scatteredAccesses"] {
  const scattered = instructions.flatMap(({ at, runs, memory }) => {
    const extraLines = memory ? memory.lines - memory.fewestLines : 0;
    return extraLines > runs ? { address: at.address, extraLines } : [];
  });
  return scattered.sort((a, b) => b.extraLines - a.extraLines);
}

const vgprOf = (operand: Operand | undefined): number | undefined =>
  operand?.kind === "vector" ? operand.register : undefined;

/** The VGPR of which an instruction writes or reads one fixed lane. */
function laneHolderOf({ instruction }: Site, trait: "writesOneLane" | "readsOneLane"): number | undefined {
  const { dst, src0, src1 } = instruction.operands;
  if (!traitsOf(instruction)[trait] || src1?.kind === "scalar") return undefined;
  return vgprOf(trait === "writesOneLane" ? dst : src0);
}

function scratchKindOf(accounts: readonly Account[]): Spill["kind"] | undefined {
  if (!(trafficOf(accounts).spaces & Space.scratch)) return undefined;
  const reads = accounts[0].site.steps.accesses.flatMap(({ addressReads }) => addressReads);
  return reads.some(({ file }) => file === "vector") ? "array" : "slot";
}

/** Nothing in a code object marks a spill, so this goes by the instructions that compilers spill with. */
export function spillsOf(instructions: readonly InstructionCost[], byAddress: AccountsByAddress): Spill[] {
  const sites = [...byAddress.values()].map(([{ site }]) => site);
  const holders = (trait: "writesOneLane" | "readsOneLane"): Set<number> =>
    new Set(sites.flatMap((site) => laneHolderOf(site, trait) ?? []));
  const [written, read] = [holders("writesOneLane"), holders("readsOneLane")];
  const spills = instructions.flatMap(({ at: { address }, cost }) => {
    const accounts = byAddress.get(address) ?? [];
    const { site } = accounts[0];
    const holder = laneHolderOf(site, "writesOneLane") ?? laneHolderOf(site, "readsOneLane");
    const kind = holder !== undefined && written.has(holder) && read.has(holder) ? "lane" : scratchKindOf(accounts);
    return kind ? { address, kind, cycles: cost } : [];
  });
  return spills.sort(byCycles);
}
