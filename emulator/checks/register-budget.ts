import { AGPR0, registerName, SGPR_COUNT, VCC } from "../../isa/registers.js";
import type { Machine } from "../machine.js";
import type { Use } from "../program/footprint.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

type Kind = "SGPR" | "VGPR" | "AGPR";

interface Budget {
  readonly count: number;
  /** What sets it, as the subject of "allows". */
  readonly source: string;
}

const VCC_SGPRS = 2;
const isVcc = ({ file, register }: Use): boolean => file === "scalar" && register >> 1 === VCC >> 1;
const isNumberedSgpr = ({ file, register }: Use): boolean => file === "scalar" && register < SGPR_COUNT;

/** The smallest of the budgets that are given. */
function tightest(budgets: Readonly<Record<string, number | undefined>>): Budget {
  const given = Object.entries(budgets).map(([source, count]) => ({
    source,
    count: count ?? Number.POSITIVE_INFINITY,
  }));
  return given.reduce((least, budget) => (budget.count < least.count ? budget : least));
}

/** An instruction uses a register beyond what the kernel declared. Metadata is exact, and the descriptor rounds up. */
export class RegisterBudget implements Check {
  private readonly budgets: Record<Kind, Budget>;
  private usesVcc = false;
  /** The highest SGPR used so far that is within the budget. The first use of VCC can put it outside. */
  private highestSgpr: Use | undefined;

  constructor(private readonly machine: Machine) {
    const { descriptor, metadata, shader } = machine.dispatch.kernel;
    const { vgprs, sgprs, accumOffset } = descriptor;
    const isDynamic = shader?.dynamicVgprBlock !== undefined;
    this.budgets = {
      SGPR: tightest({ "the descriptor": sgprs, ".sgpr_count": metadata?.sgprCount }),
      VGPR: isDynamic
        ? tightest({ nothing: undefined })
        : tightest({ "the descriptor": vgprs, accum_offset: accumOffset, ".vgpr_count": metadata?.vgprCount }),
      AGPR: tightest({ "the descriptor": vgprs - (accumOffset ?? 0), ".agpr_count": metadata?.agprCount }),
    };
  }

  watches(site: Site): boolean {
    const uses = [...site.reads, ...site.writes];
    this.usesVcc ||= uses.some(isVcc);
    if (this.firstExcess(site, undefined)) return true;
    for (const use of uses.filter(isNumberedSgpr)) {
      if (use.register > (this.highestSgpr?.register ?? -1)) this.highestSgpr = use;
    }
    return false;
  }

  instruction(wave: Wave, site: Site): void {
    const excess = this.firstExcess(site, wave.dynamicVgprs);
    if (!excess) return;
    const { use, kind, number, budget } = excess;
    this.machine.findings.report(wave, {
      rule: "register-budget",
      address: site.address,
      message: `${registerName(use.file, use.register)} is used, but ${budget.source} allows only ${budget.count} ${kind}s`,
      fix: `count at least ${number + 1} ${kind}s`,
      cause: kind,
    });
  }

  private firstExcess(site: Site, dynamicVgprs: number | undefined) {
    for (const named of [...site.writes, ...site.reads]) {
      const use = isVcc(named) ? this.highestSgpr : named;
      if (!use || (use.file === "scalar" && !isNumberedSgpr(use))) continue;
      const vectorKind = use.register < AGPR0 ? "VGPR" : "AGPR";
      const kind: Kind = use.file === "scalar" ? "SGPR" : vectorKind;
      const number = use.register % AGPR0;
      const budget = this.budgetFor(kind, dynamicVgprs);
      if (number >= budget.count) return { use, kind, number, budget };
    }
    return undefined;
  }

  private budgetFor(kind: Kind, dynamicVgprs: number | undefined): Budget {
    if (kind === "VGPR" && dynamicVgprs !== undefined) return { source: "the wave's allocation", count: dynamicVgprs };
    const budget = this.budgets[kind];
    if (kind !== "SGPR") return budget;
    // SGPR counts include the special registers, which lie above the numbered ones.
    const { generation, scratch } = this.machine.target;
    const always = generation === 9 && scratch === "architected" ? 6 : 0;
    const special = Math.max(always, this.usesVcc && generation === 9 ? VCC_SGPRS : 0);
    return special === 0
      ? budget
      : { source: `${budget.source}, less ${special} special registers,`, count: budget.count - special };
  }
}
