import { EXEC, type RegisterFile } from "../../../isa/registers.js";
import {
  CHANGED_EXEC,
  changedInactiveLanes,
  changedRegister,
  mayLoseInactiveLanes,
} from "../../../isa/rules/call-abi.js";
import { type Duty, dutyUnder, returningConventions } from "../../../isa/rules/conventions.js";
import type { Verdict } from "../../../isa/rules/kinds.js";
import type { Site } from "../../code/site.js";
import { intersect, isEmpty, type Lanes, NO_LANES, oneLane, unite } from "../../state/lanes.js";
import { PerWave } from "../../state/per-wave.js";
import { callingRun, presentRun } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";
import type { Callable } from "../../wasm/module.js";
import type { Check } from "../check.js";
import { Restart } from "../hints.js";
import { NOTHING_AT_START, type StandIns } from "../stand-ins.js";
import type { MemoryView } from "../view.js";
import {
  type Activation,
  type Callee,
  changesSince,
  checksumOf,
  inactiveLanes,
  newCallee,
  save,
} from "./activation.js";
import { buildChecksum, type WatchedRegister } from "./register-checksum.js";

/** A function that has kept its registers this often is checked by a checksum, and a mismatch starts a second attempt. */
const FREQUENT_CALLS = 256;

/** A function returns with a callee-saved register changed, or an inactive lane of any VGPR, or EXEC. */
export class CalleeSaved implements Check {
  /** Their revision rises whenever a function outgrows its own. */
  private readonly checksums = { revision: 0, of: (address: number) => this.completeChecksumOf(address) };
  readonly standIns: StandIns = {
    call: { kept: [EXEC, EXEC + 1], checksums: this.checksums },
    group: NOTHING_AT_START,
  };
  private readonly byAddress = new Map<number, Callee>();
  private readonly byFunction = new Map<number | undefined, Callee>();
  /** The waves that have made a call and not ended. */
  private readonly callers = new Set<Wave>();
  private readonly stacks = new PerWave<Activation[]>((wave) => {
    this.callers.add(wave);
    return [];
  });
  /** Calls are frequent, so their records are used again. */
  private readonly spare: Activation[] = [];

  /** A function's caller may have to keep what the function itself need not. */
  private readonly anyDuty: readonly Duty[];

  constructor(private readonly view: MemoryView) {
    this.anyDuty = returningConventions(view.code.abi).map((convention) => dutyUnder({ convention }, view.target));
  }

  startLaunch(): void {
    this.callers.clear();
  }

  /** Sees each site before it first runs, when a register that it adds still holds what the caller left. */
  watches({ address, writes }: Site): boolean {
    const callee = this.calleeAt(address);
    for (const { file, register } of writes) this.watch(callee, file, register);
    return false;
  }

  private watch(callee: Callee, file: RegisterFile, register: number): void {
    const isSaved = callee.duties[0](file, register) || this.anyDuty.some((keeps) => keeps(file, register));
    if (isSaved || file === "vector") this.addWritten(callee, { file, register, isSaved });
  }

  private addWritten(callee: Callee, written: WatchedRegister): void {
    if (callee.written.some(({ file, register }) => register === written.register && file === written.file)) return;
    callee.written.push(written);
    if (callee.checksum) {
      this.checksums.revision++;
      callee.cleanReturns = Math.min(callee.cleanReturns, 0);
    }
    // In an outer activation, a function called since may have changed it.
    for (const wave of this.callers) {
      const current = this.stacks.of(wave).at(-1);
      if (current?.callee === callee && current.registers === callee.written.length - 1) save(wave, current, written);
    }
  }

  call(wave: Wave): void {
    const caller = this.stacks.of(wave).at(-1);
    // A whole-wave function lets its callee write lanes that it must keep itself.
    if (caller && !isEmpty(intersect(caller.inactive, wave.exec))) {
      for (let vgpr = 0; vgpr < this.view.target.addressableVgprs; vgpr++) this.watch(caller.callee, "vector", vgpr);
    }
    this.activate(wave, this.calleeAt(wave.pc), wave.calls[wave.calls.length - 1].checksum);
  }

  /** The checksum of the function at an address, if it has one that covers all that it writes. */
  private completeChecksumOf(address: number): Callable | undefined {
    const { checksum, written } = this.calleeAt(address);
    return checksum?.registers === written.length ? checksum.compute : undefined;
  }

  jump(wave: Wave): void {
    if (wave.calls.length === 0) return;
    const target = this.view.locator.jumpTargetOf(wave);
    if (target === wave.calls[wave.calls.length - 1].returnAddress) return;
    const callee = this.calleeAt(target);
    const isRunning = this.stacks.of(wave).some((one) => one.depth === wave.calls.length && one.callee === callee);
    if (!isRunning) this.activate(wave, callee);
  }

  return(wave: Wave, site: Site): void {
    const stack = this.stacks.of(wave);
    let inactive: Lanes | undefined;
    while (stack.length > 0 && stack[stack.length - 1].depth === wave.calls.length) {
      const activation = stack[stack.length - 1];
      stack.pop();
      this.compare(wave, site, activation);
      inactive = activation.inactive;
      this.spare.push(activation);
    }
    const now = inactiveLanes(wave);
    if (!inactive || (now.low === inactive.low && now.high === inactive.high)) return;
    this.report(wave, site, CHANGED_EXEC, undefined);
    wave.setMask(EXEC, { low: ~inactive.low, high: ~inactive.high });
  }

  endWave(wave: Wave): void {
    this.callers.delete(wave);
  }

  private calleeAt(address: number): Callee {
    const known = this.byAddress.get(address);
    if (known) return known;
    const symbol = this.view.code.functionAt(address);
    const callee = this.byFunction.get(symbol?.address) ?? newCallee(symbol, this.view);
    this.byFunction.set(symbol?.address, callee);
    this.byAddress.set(address, callee);
    return callee;
  }

  private activate(wave: Wave, callee: Callee, sum?: number): void {
    const activation = this.spare.pop() ?? {
      callee,
      depth: 0,
      inactive: NO_LANES,
      checksum: undefined,
      sum: 0,
      registers: 0,
      saved: new Int32Array(256),
      savedLength: 0,
    };
    activation.callee = callee;
    activation.depth = wave.calls.length;
    activation.inactive = inactiveLanes(wave);
    activation.checksum = callee.checksum;
    activation.sum = sum ?? checksumOf(wave, activation);
    activation.registers = callee.checksum?.registers ?? 0;
    activation.savedLength = 0;
    while (activation.registers < callee.written.length) save(wave, activation, callee.written[activation.registers]);
    this.stacks.of(wave).push(activation);
  }

  private compare(wave: Wave, site: Site, activation: Activation): void {
    const { callee } = activation;
    if (checksumOf(wave, activation) !== activation.sum) throw new Restart({ tracesValues: true });
    if (++callee.cleanReturns === FREQUENT_CALLS && !this.view.tracesValues) {
      callee.checksum = { compute: buildChecksum(this.view, callee.written), registers: callee.written.length };
    }
    for (const { written, atCall } of changesSince(wave, activation, this.view))
      this.changed(wave, site, callee, written, atCall);
  }

  /** `atCall` has the old value of each lane that differs. */
  private changed(wave: Wave, site: Site, callee: Callee, written: WatchedRegister, atCall: Map<number, number>): void {
    const lanes = [...atCall.keys()].map(oneLane).reduce(unite);
    const { file, register, isSaved } = written;
    callee.cleanReturns = Number.NEGATIVE_INFINITY;
    const mayFollowOtherConvention = isSaved && !callee.duties.every((keeps) => keeps(file, register));
    if (mayFollowOtherConvention || (callee.isKnownToCallers && isSaved)) this.passToCaller(wave, written, atCall);
    // A VGPR on which conventions differ may hold a result.
    if (mayFollowOtherConvention && (file === "vector" || !callee.duties[0](file, register))) return;
    const mayLoseLanes = !isSaved && (mayLoseInactiveLanes(register) || callee.takesAllLanes);
    if (callee.isKnownToCallers || mayLoseLanes || mayFollowOtherConvention) {
      // The value counts as unset, so it is reported only if a caller relies on it.
      for (const lane of atCall.keys()) {
        const origin = wave.unsetBits(file, register, lane) && this.view.origins?.of(wave, { file, register, lane });
        if (origin && origin.kind === "clobbered") continue;
        wave.setUnsetBits(file, register, lane, -1);
        this.view.origins?.set(
          wave,
          { file, register, lane },
          { kind: "clobbered", ...presentRun(wave, site.address), file, register },
        );
      }
      return;
    }
    const found = isSaved ? changedRegister(file, register) : changedInactiveLanes(register);
    this.report(wave, site, found, file === "vector" ? lanes : undefined);
    // The caller goes on as if it had been restored, so that what follows is not a further fault.
    for (const [lane, value] of atCall) wave.write(file, register, lane, value);
  }

  /** A caller answers for what a function is free to change, from the value that the register had before. */
  private passToCaller(wave: Wave, written: WatchedRegister, atCall: ReadonlyMap<number, number>): void {
    const { file, register } = written;
    const caller = this.stacks.of(wave).at(-1);
    if (!caller) return;
    const atReturn = [...atCall.keys()].map((lane) => [lane, wave.read(file, register, lane)]);
    for (const [lane, value] of atCall) wave.write(file, register, lane, value);
    this.addWritten(caller.callee, written);
    for (const [lane, value] of atReturn) wave.write(file, register, lane, value);
  }

  private report(wave: Wave, site: Site, found: Verdict, lanes: Lanes | undefined): void {
    const related = [{ role: "call", ...callingRun(wave) }];
    this.view.findings.report(wave, { ...found, address: site.address, related, lanes });
  }
}
