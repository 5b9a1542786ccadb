import type { Instruction } from "../../../isa/instruction.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import type { View } from "../view.js";
import { pollsMemory } from "./polling.js";

/** The part that an access can play between waves. Atomic loads and stores are ordinary opcodes, so this is inferred. */
export interface Role {
  readonly kind: AccessStep["kind"];
  /** Among which waves it is atomic. */
  readonly scope: "none" | "group" | "device";
  /** Whether the wave learns from it what the writer of the value knew. */
  readonly acquires: boolean;
  /** Whether it looks at a flag: a marked load, or an atomic that polls. Any store that it meets counts as atomic. */
  readonly observes: boolean;
  /** A swap or a compare-and-swap, of which locks and emulated atomics are made. */
  readonly exchanges: boolean;
}

/** gfx12's `scope:SCOPE_SE`. */
const SCOPE_SHADER_ENGINE = 1;

const hasGroupScope = ({ modifiers }: Instruction): boolean =>
  modifiers.sc0 === 1 || modifiers.scope === SCOPE_SHADER_ENGINE;

function scopeOf(view: View, site: Site, { kind, coherent }: AccessStep): Role["scope"] {
  if (kind === "atomic" || coherent) return "device";
  return hasGroupScope(site.instruction) || (kind === "load" && pollsMemory(view, site)) ? "group" : "none";
}

export function roleOf(view: View, site: Site, step: AccessStep): Role {
  const { kind } = step;
  const { operands } = site.instruction;
  const scope = scopeOf(view, site, step);
  const acquires = kind !== "store" && scope !== "none" && operands.dst !== undefined;
  return {
    kind,
    scope,
    acquires,
    observes: acquires && (kind === "load" || pollsMemory(view, site)),
    exchanges: traitsOf(site.instruction).exchanges,
  };
}
