import { RETURN_ADDRESS_SGPR } from "../../../isa/registers.js";
import { LOST_RETURN_ADDRESS } from "../../../isa/rules/call-abi.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";
import type { Site } from "../../code/site.js";
import { highWord } from "../../memory/address-space.js";
import { JUMP_TARGET } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { View } from "../view.js";

const CALL_BYTES = 4;

/** The `callee-saved` rule for s[30:31]: a function returns through it after a call of its own has overwritten it. */
export class ReturnAddress implements Check {
  constructor(private readonly view: View) {}

  jump(wave: Wave, site: Site): void {
    const call = wave.calls.at(-1);
    if (!call) return;
    const { locator, findings } = this.view;
    const target = locator.jumpTargetOf(wave);
    if (!site.reads.some(({ register }) => register === RETURN_ADDRESS_SGPR)) return;
    const ownCall = target - CALL_BYTES;
    const isOwnCode = locator.isCode(ownCall) && locator.functionAt(ownCall) === locator.functionAt(site.address);
    const before = isOwnCode ? locator.instructionAt(ownCall) : undefined;
    if (!before || !traitsOf(before).calls) return;
    const related = [{ role: "call", address: ownCall }];
    findings.report(wave, { ...LOST_RETURN_ADDRESS, address: site.address, related });
    // It goes on as if the address had been restored, and does not loop for ever.
    const restored = locator.loadAddress + call.returnAddress;
    wave.setScalar(JUMP_TARGET, restored);
    wave.setScalar(JUMP_TARGET + 1, highWord(restored));
  }
}
