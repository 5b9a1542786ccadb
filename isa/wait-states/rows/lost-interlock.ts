import { sharedRange } from "../../register-use.js";
import { nops } from "../cures.js";
import { type Footprint, isMemory } from "../footprint.js";
import { aged, NONE, nameOf, type WindowRow } from "../row.js";
import { isPlainValu } from "./parties.js";

/** The hardware delays a memory instruction after a VALU write of its source, unless one of these stands between. */
export function lostInterlock(name: string, hidesWrite: (footprint: Footprint) => boolean): WindowRow {
  return {
    form: "window",
    kind: "lost-interlock",
    opens: (producer) => (isPlainValu(producer) && !hidesWrite(producer) ? producer.vectorWrites : NONE),
    check({ registers, age }, next) {
      const shared = age === 1 && isMemory(next) && sharedRange(next.vectorReads, registers);
      if (!shared) return undefined;
      return {
        message: `a memory instruction reads ${nameOf(shared)} with only ${name} after its write`,
        cure: nops(1),
      };
    },
    advance: (window, { footprint }) => (window.age === 0 && hidesWrite(footprint) ? aged(window, 1) : undefined),
    danger: { reach: () => 1, comesFrom: hidesWrite },
  };
}
