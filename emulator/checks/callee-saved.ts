import { AGPR0, EXEC, registerName, SGPR_COUNT, STACK_POINTER } from "../../isa/registers.js";
import type { Control } from "../../isa/semantics/operation.js";
import { Restart } from "../hints.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import { joinWords } from "../state/address-space.js";
import { type Lanes, NO_LANES, oneLane, unite } from "../state/lanes.js";
import { JUMP_TARGET } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import type { Callable } from "../wasm/module.js";
import type { Check } from "./check.js";
import { buildChecksum, type WatchedRegister } from "./register-checksum.js";

// LLVM's calling convention for C. `amdgpu_gfx` functions save other SGPRs, and nothing says which kind a function is.

const inSecondBlockOfEight = (register: number): boolean => (register & 8) !== 0;
/** s32 has a rule of its own, and s[30:31] is spent on the return address. */
const isSavedSgpr = (register: number): boolean =>
  register >= 96 ? register < SGPR_COUNT : register > STACK_POINTER && !inSecondBlockOfEight(register);
const isSavedVgpr = (register: number): boolean => register >= 40 && inSecondBlockOfEight(register);
const FIRST_SAVED_AGPR = AGPR0 + 32;
/** Both conventions save these, so changing one is a fault whichever applies. */
const isSavedByBoth = (register: number): boolean => register <= 34 || register >= 64;

/** A function that has kept its registers this often is checked by a checksum, and a mismatch starts a second attempt. */
const FREQUENT_CALLS = 256;

/** Covers the first `registers` of a function's written registers. */
interface Checksum {
  readonly compute: Callable;
  readonly registers: number;
}

/** What a function's own code has been seen to write. It answers for nothing else: its callees answer for theirs. */
interface Callee {
  readonly written: WatchedRegister[];
  /** LLVM lets a local function skip its saves, since it has told every caller what the function changes. */
  readonly isKnownToCallers: boolean;
  cleanReturns: number;
  checksum: Checksum | undefined;
}

/** A function that is running. A tail call adds one at the same depth. */
interface Activation {
  callee: Callee;
  depth: number;
  /** The lanes that were off when it began. */
  inactive: Lanes;
  checksum: Checksum | undefined;
  sum: number;
  /** How many of `callee.written` it answers for, and the words of those that no checksum covers: one, a row, or the inactive lanes of a row. */
  registers: number;
  saved: Int32Array;
  savedLength: number;
}

/** The lanes of a register that a function must keep, in one word of a lane mask. */
function owedLanes({ file, isSaved }: WatchedRegister, { inactive }: Activation, word: number): number {
  if (file === "scalar") return 1 - word;
  if (isSaved) return -1;
  return word === 0 ? inactive.low : inactive.high;
}

const checksumOf = (wave: Wave, { checksum, inactive }: Activation): number =>
  checksum?.compute(wave.base, inactive.low, inactive.high) ?? 0;
const lowestBit = (bits: number): number => 31 - Math.clz32(bits & -bits);
const inactiveLanes = (wave: Wave): Lanes => ({
  low: ~wave.scalar(EXEC),
  high: wave.size === 64 ? ~wave.scalar(EXEC + 1) : 0,
});

/** A function returns with a callee-saved register changed, or an inactive lane of any VGPR, or EXEC. */
export class CalleeSaved implements Check {
  private readonly byAddress = new Map<number, Callee>();
  private readonly byFunction = new Map<number | undefined, Callee>();
  private readonly stacks = new Map<Wave, Activation[]>();
  /** Calls are frequent, so their records are used again. */
  private readonly spare: Activation[] = [];

  constructor(private readonly machine: Machine) {}

  /** Sees each site before it first runs, when a register that it adds still holds what the caller left. */
  watches({ address, writes }: Site): boolean {
    const callee = this.calleeAt(address);
    for (const { file, register } of writes) {
      if (file === "scalar" && !isSavedSgpr(register)) continue;
      if (callee.written.some((known) => known.register === register && known.file === file)) continue;
      const written = { file, register, isSaved: file === "scalar" || this.isSavedVector(register) };
      callee.written.push(written);
      // In an outer activation, a function called since may have changed it.
      for (const [wave, stack] of this.stacks) {
        const current = stack.at(-1);
        if (current?.callee === callee && current.registers === callee.written.length - 1) save(wave, current, written);
      }
    }
    return false;
  }

  call(wave: Wave): void {
    this.activate(wave, this.calleeAt(wave.pc));
  }

  control(wave: Wave, _site: Site, { kind }: Control): void {
    if (kind !== "jump" || wave.calls.length === 0) return;
    const target =
      joinWords(wave.scalar(JUMP_TARGET), wave.scalar(JUMP_TARGET + 1)) - this.machine.plan.regions[0].address;
    if (target === wave.calls[wave.calls.length - 1].returnAddress) return;
    const callee = this.calleeAt(target);
    const isRunning = this.stacks.get(wave)?.some((one) => one.depth === wave.calls.length && one.callee === callee);
    if (!isRunning) this.activate(wave, callee);
  }

  return(wave: Wave, site: Site): void {
    const stack = this.stacks.get(wave) ?? [];
    let inactive: Lanes | undefined;
    while (stack.length > 0 && stack[stack.length - 1].depth === wave.calls.length) {
      const activation = stack[stack.length - 1];
      this.compare(wave, site, activation);
      inactive = activation.inactive;
      this.spare.push(activation);
      stack.pop();
    }
    const now = inactiveLanes(wave);
    if (!inactive || (now.low === inactive.low && now.high === inactive.high)) return;
    this.report(wave, site, "exec", undefined);
    wave.setMask(EXEC, { low: ~inactive.low, high: ~inactive.high });
  }

  endWave(wave: Wave): void {
    this.stacks.delete(wave);
  }

  private calleeAt(address: number): Callee {
    const known = this.byAddress.get(address);
    if (known) return known;
    const symbol = this.machine.code.functionAt(address);
    // The linker also makes hidden symbols local, but the compiler saw those as external.
    const isKnownToCallers = !symbol || (symbol.isLocal && symbol.visibility === undefined);
    const callee = this.byFunction.get(symbol?.address) ?? {
      written: [],
      isKnownToCallers,
      cleanReturns: 0,
      checksum: undefined,
    };
    this.byFunction.set(symbol?.address, callee);
    this.byAddress.set(address, callee);
    return callee;
  }

  private activate(wave: Wave, callee: Callee): void {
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
    activation.sum = checksumOf(wave, activation);
    activation.registers = callee.checksum?.registers ?? 0;
    activation.savedLength = 0;
    while (activation.registers < callee.written.length) save(wave, activation, callee.written[activation.registers]);
    const stack = this.stacks.get(wave);
    if (stack) stack.push(activation);
    else this.stacks.set(wave, [activation]);
  }

  private isSavedVector(register: number): boolean {
    if (register < AGPR0) return isSavedVgpr(register);
    return register >= FIRST_SAVED_AGPR && this.machine.target.accumulators === "unified";
  }

  private compare(wave: Wave, site: Site, activation: Activation): void {
    const { words } = wave;
    const { saved, callee } = activation;
    if (checksumOf(wave, activation) !== activation.sum) throw new Restart({ tracesValues: true });
    if (++callee.cleanReturns === FREQUENT_CALLS && !this.machine.hints.tracesValues) {
      callee.checksum = { compute: buildChecksum(this.machine, callee.written), registers: callee.written.length };
    }
    let next = 0;
    for (let index = activation.checksum?.registers ?? 0; index < activation.registers; index++) {
      const written = callee.written[index];
      const start = wave.indexOf(written.file, written.register, 0);
      let changed: Map<number, number> | undefined;
      for (let word = 0; word < wave.size >> 5; word++) {
        for (let lanes = owedLanes(written, activation, word); lanes !== 0; lanes ^= lanes & -lanes, next++) {
          const lane = 32 * word + lowestBit(lanes);
          if (words[start + lane] !== saved[next]) changed = (changed ?? new Map()).set(lane, saved[next]);
        }
      }
      if (changed) this.changed(wave, site, callee, written, changed);
    }
  }

  /** `atCall` has the old value of each lane that differs. */
  private changed(wave: Wave, site: Site, callee: Callee, written: WatchedRegister, atCall: Map<number, number>): void {
    const lanes = [...atCall.keys()].map(oneLane).reduce(unite);
    const { file, register, isSaved } = written;
    callee.cleanReturns = Number.NEGATIVE_INFINITY;
    const mayFollowOtherConvention = file === "scalar" && !isSavedByBoth(register) && this.machine.code.abi === "pal";
    // At -O0 LLVM parks whole-wave values in caller-saved AGPRs, and does not save their inactive lanes.
    const isParkingAgpr = file === "vector" && register >= AGPR0 && !isSaved;
    if (callee.isKnownToCallers || isParkingAgpr || mayFollowOtherConvention) {
      // The value counts as unset, so it is reported only if a caller relies on it.
      for (const lane of atCall.keys()) {
        wave.setUnsetBits(file, register, lane, -1);
        this.machine.origins?.set(
          wave,
          { file, register, lane },
          { kind: "clobbered", address: site.address, file, register },
        );
      }
      return;
    }
    const name = registerName(file, register);
    this.report(wave, site, isSaved ? name : `inactive lanes of ${name}`, file === "vector" ? lanes : undefined);
    // The caller goes on as if it had been restored, so that what follows is not a further fault.
    for (const [lane, value] of atCall) wave.write(file, register, lane, value);
  }

  private report(wave: Wave, site: Site, what: string, lanes: Lanes | undefined): void {
    this.machine.findings.report(wave, {
      rule: "callee-saved",
      address: site.address,
      message: `the function returns with ${what} changed`,
      related: [{ role: "call", address: wave.calls[wave.calls.length - 1].address }],
      fix: `save and restore ${what}`,
      lanes,
    });
  }
}

function save(wave: Wave, activation: Activation, written: WatchedRegister): void {
  if (activation.savedLength + wave.size > activation.saved.length) {
    const larger = new Int32Array(2 * activation.saved.length);
    larger.set(activation.saved);
    activation.saved = larger;
  }
  const { words } = wave;
  const { saved } = activation;
  const start = wave.indexOf(written.file, written.register, 0);
  let next = activation.savedLength;
  for (let word = 0; word < wave.size >> 5; word++) {
    for (let lanes = owedLanes(written, activation, word); lanes !== 0; lanes ^= lanes & -lanes) {
      saved[next++] = words[start + 32 * word + lowestBit(lanes)];
    }
  }
  activation.savedLength = next;
  activation.registers++;
}
