import { type Bank, type RegisterLimit, registerLimits } from "../../isa/register-budget.js";
import { AGPR0, registerName, SGPR_COUNT, VCC } from "../../isa/registers.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";
import { type NamedRegister, namedRegisters } from "./named-registers.js";

const isVcc = ({ file, register }: NamedRegister): boolean => file === "scalar" && register >> 1 === VCC >> 1;
const isNumberedSgpr = ({ file, register }: NamedRegister): boolean => file === "scalar" && register < SGPR_COUNT;

function bankOf({ file, register }: NamedRegister): Bank {
  if (file === "scalar") return "SGPR";
  return register < AGPR0 ? "VGPR" : "AGPR";
}

interface Budget {
  readonly count: number;
  /** What sets it, as the subject of "allows". */
  readonly source: string;
}

/** An instruction uses a register beyond what the kernel declared. */
export class RegisterBudget implements Check {
  private limits: readonly RegisterLimit[];
  /** The highest SGPR used so far that is within the budget. The first use of VCC can put it outside. */
  private highestSgpr: NamedRegister | undefined;
  /** Most instructions use only registers that an earlier one did. */
  private readonly fitting = { scalar: new Set<number>(), vector: new Set<number>() };
  private readonly isKnownToFit = ({ file, register }: NamedRegister): boolean => this.fitting[file].has(register);

  constructor(private readonly machine: Machine) {
    this.limits = registerLimits(machine.dispatch.kernel, machine.target, false);
  }

  watches(site: Site): boolean {
    const uses = namedRegisters(site);
    if (uses.every(this.isKnownToFit)) return false;
    if (uses.some(isVcc)) this.limits = registerLimits(this.machine.dispatch.kernel, this.machine.target, true);
    if (this.firstExcess(uses, undefined)) return true;
    for (const use of uses) {
      this.fitting[use.file].add(use.register);
      if (isNumberedSgpr(use) && use.register > (this.highestSgpr?.register ?? -1)) this.highestSgpr = use;
    }
    return false;
  }

  instruction(wave: Wave, site: Site): void {
    const excess = this.firstExcess(namedRegisters(site), wave.dynamicVgprs);
    if (!excess) return;
    const { use, bank, number, budget } = excess;
    this.machine.findings.report(wave, {
      rule: "register-budget",
      address: site.address,
      message: `${registerName(use.file, use.register)} is used, but ${budget.source} allows only ${budget.count} ${bank}s`,
      fix: `count at least ${number + 1} ${bank}s`,
      cause: bank,
    });
  }

  private firstExcess(uses: readonly NamedRegister[], dynamicVgprs: number | undefined) {
    for (const named of uses) {
      const use = isVcc(named) ? this.highestSgpr : named;
      if (!use || (use.file === "scalar" && !isNumberedSgpr(use))) continue;
      const bank = bankOf(use);
      const number = use.register % AGPR0;
      const budget = this.budgetFor(bank, dynamicVgprs);
      if (budget && number >= budget.count) return { use, bank, number, budget };
    }
    return undefined;
  }

  private budgetFor(bank: Bank, dynamicVgprs: number | undefined): Budget | undefined {
    if (bank === "VGPR" && dynamicVgprs !== undefined) return { source: "the wave's allocation", count: dynamicVgprs };
    const limit = this.limits.find((one) => one.bank === bank);
    if (!limit?.special) return limit;
    return { source: `${limit.source}, less ${limit.special} special registers,`, count: limit.count };
  }
}
