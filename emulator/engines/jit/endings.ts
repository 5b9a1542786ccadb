import type { Control } from "../../../isa/semantics/operation.js";
import type { Target } from "../../../isa/targets.js";
import type { Site } from "../../code/site.js";
import { writesOfWait } from "./counter-writes.js";
import { isTranslatable } from "./translatable.js";

/** Instructions that end a trace. It computes their writes, and leaves their control to the interpreter's control unit. */
export interface Ending {
  readonly kind: "barrier" | "end" | "jump" | "call";
  readonly sites: readonly Site[];
}

/** The site that follows another, if it is known. */
type Successor = (site: Site) => Site | undefined;

const controlOf = ({ watchers, operation }: Site): Control | undefined =>
  watchers.length === 0 ? operation.control : undefined;

function barrierOf(site: Site): (Control & { kind: "barrier" }) | undefined {
  const control = controlOf(site);
  return control?.kind === "barrier" && !control.tellsIfFirst && site.operation.writes.length === 0
    ? control
    : undefined;
}

/** Arithmetic, a scalar load or a wait for such. Translated code makes the load only if nothing writes its region. */
function isPrivate(site: Site, target: Target): boolean {
  const { control, wait, events, steps } = site;
  if (!isTranslatable(site) || control || (wait && writesOfWait(wait, target).length > 0)) return false;
  return events.length === 0 || (steps.accesses.length > 0 && steps.accesses.every(({ file }) => file === "scalar"));
}

/**
 * The sites from a barrier's signal to its wait, if all between is private. No other wave can tell then that the signal
 * comes late, together with the wait.
 */
function barrierFrom(signal: Site, after: Successor, target: Target): Ending | undefined {
  if (!barrierOf(signal)?.signals) return undefined;
  const sites = [signal];
  for (let last = signal; !barrierOf(last)?.waits; sites.push(last)) {
    const next = after(last);
    if (!next) return undefined;
    if (!isPrivate(next, target) && barrierOf(next)?.signals !== false) return undefined;
    last = next;
  }
  return { kind: "barrier", sites };
}

export function endingFrom(site: Site, after: Successor, target: Target): Ending | undefined {
  switch (controlOf(site)?.kind) {
    case "barrier":
      return barrierFrom(site, after, target);
    case "call":
      return { kind: "call", sites: [site] };
    case "jump":
      return { kind: "jump", sites: [site] };
    case "end":
      return { kind: "end", sites: [site] };
    case "release-vgprs": {
      const next = after(site);
      return next && controlOf(next)?.kind === "end" ? { kind: "end", sites: [site, next] } : undefined;
    }
    default:
      return undefined;
  }
}
