import { countersOf } from "../../isa/counters/index.js";
import { registerName } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";
import { isFromCaller, type Need } from "./counter-flow.js";

/** Reading comes before overwriting, and the youngest operation sets the count. */
export function mainNeed(needs: readonly Need[]): Need {
  const reads = needs.filter(({ kind }) => kind === "read");
  return (reads.length > 0 ? reads : needs).reduce((main, need) =>
    need.pending.younger <= main.pending.younger ? need : main,
  );
}

export function describeNeed({ kind, pending, registers }: Need, target: Target): string {
  const { event } = pending.operation;
  const counter = countersOf(target)[event.counter].name;
  const name = registers && registerName(registers.file, registers.register, registers.count);
  const load = isFromCaller(pending) ? "a load of the caller" : "its load";
  switch (kind) {
    case "read":
      return `${name} is read while ${load} may be pending`;
    case "overwrite":
      if (event.guards === "sources") return `${name} is overwritten while a pending instruction has yet to read it`;
      return `${name} is overwritten while ${load} may be pending`;
    case "lds":
      return "LDS is used while a direct load into it may be pending";
    case "return":
      return `the function returns while ${counter} may not be zero`;
    case "entry":
      return "counters are indeterminate on entry to a function";
    case "barrier":
      return `a barrier on ${target.name} needs every counter at zero`;
  }
}
