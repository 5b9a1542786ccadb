import { Trapped } from "../../../isa/errors.js";
import { verdict } from "../../../isa/rules/kinds.js";
import { Restart } from "../../checks/hints.js";
import type { Site } from "../../code/site.js";
import { DeviceWord } from "../../state/heap-map.js";
import type { Wave } from "../../state/wave.js";
import type { Machine } from "../machine.js";

/** Ends the launch. That is an error even where the rule is off, so that the launch cannot seem to pass. */
export function trap({ heap, launch, locator, findings }: Machine, wave: Wave, { address }: Site): never {
  // One thread finds the wave that traps first, and runs nothing after it.
  if (Atomics.load(heap.words, DeviceWord.hasWorkers) !== 0) throw new Restart({ oneThread: true });
  const complaint = launch.services?.complaintOf(wave);
  const fault = complaint
    ? verdict("failed-assertion", `the wave traps after it prints "${complaint}"`)
    : verdict("executed-trap", "the wave traps, which ends the launch");
  findings.report(wave, { ...fault, address, lanes: wave.exec });
  throw new Trapped(
    `${locator.describe(address)}: the kernel trapped (${locator.textAt(address)}) in work-group ${wave.group.id.join(",")}`,
  );
}
