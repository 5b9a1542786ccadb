import { setOf } from "../../registers/set.js";
import { SAVES_EXEC } from "../code.js";
import { scalars } from "../registers.js";
import { noneFree, type Site } from "../site.js";
import type { Spill } from "./pseudos.js";
import { lowerScalarSpill } from "./scalar.js";
import { transfer } from "./transfer.js";

function moveAllLanes(site: Site, spill: Spill): void {
  const { exec, maskType } = site.builder;
  const copy = site.plan.fn.mir?.execCopy ?? site.find(scalars(exec.count));
  if (!copy) throw noneFree(site.plan, "SGPR");
  if (site.isSccLive) {
    site.emit`${copy} = S_MOV_${maskType} killed ${exec}`;
    site.emit`${exec} = S_MOV_${maskType} -1`;
  } else {
    site.emit`${copy} = S_OR_SAVEEXEC_${maskType} -1, ${SAVES_EXEC}`;
  }
  site.hasOtherLanes = true;
  site.pinning(setOf(copy), () => transfer(site, spill));
  site.emit`${exec} = S_MOV_${maskType} killed ${copy}`;
}

/** Puts real accesses in the place of the site's subject. */
export function lowerSpill(site: Site, spill: Spill): void {
  const hasValue = !spill.isSave || !spill.data.flags.includes("undef");
  if (hasValue && spill.data.file === "scalar") lowerScalarSpill(site, spill);
  else if (hasValue && spill.isWholeWave) moveAllLanes(site, spill);
  else if (hasValue) transfer(site, spill);
  site.subject = undefined;
}
