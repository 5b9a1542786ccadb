import { AGPR0, EXEC, type RegisterFile, registerName, SGPR_COUNT, STACK_POINTER } from "../../isa/registers.js";
import type { Machine } from "../machine.js";
import type { Use } from "../program/footprint.js";
import type { Site } from "../program/site.js";
import { hasLane, isEmpty, type Lanes, NO_LANES, oneLane, unite } from "../state/lanes.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

// LLVM's calling convention for C. `amdgpu_gfx` functions save other SGPRs, and nothing says which kind a function is.

const inSecondBlockOfEight = (register: number): boolean => (register & 8) !== 0;
/** s32 has a rule of its own, and s[30:31] is spent on the return address. */
const isSavedSgpr = (register: number): boolean =>
  register >= 96 ? register < SGPR_COUNT : register > STACK_POINTER && !inSecondBlockOfEight(register);
const isSavedVgpr = (register: number): boolean => register >= 40 && inSecondBlockOfEight(register);
const FIRST_SAVED_AGPR = AGPR0 + 32;
/** Both conventions save these, so changing one is a fault whichever applies. */
const isSavedByBoth = (register: number): boolean => register <= 34 || register >= 64;

/** What the registers that callees write held at a call. A register joins when a callee first writes it. */
interface Snapshot {
  readonly exec: Lanes;
  /** By position in `CalleeSaved.watched`: a word for an SGPR, a row for a VGPR, nothing if no lane of it is owed. */
  readonly values: (Int32Array | number | undefined)[];
}

/** A function returns with a callee-saved register changed, or an inactive lane of any VGPR, or EXEC. */
export class CalleeSaved implements Check {
  /** The registers that any callable function has written so far. No other can have changed. */
  private readonly watched: { readonly file: RegisterFile; readonly register: number }[] = [];
  private readonly stacks = new Map<Wave, Snapshot[]>();

  constructor(private readonly machine: Machine) {}

  /** Sees each site before it first runs, when no callee can yet have changed a register that it adds. */
  watches(site: Site): boolean {
    const { code, dispatch } = this.machine;
    const mayBeInCallee = this.stacks.size > 0 || code.functionAt(site.address)?.address !== dispatch.kernel.entry;
    if (mayBeInCallee) for (const use of site.writes) this.watch(use);
    return false;
  }

  private watch({ file, register }: Use): void {
    if (file === "scalar" && !isSavedSgpr(register)) return;
    if (this.watched.some((known) => known.file === file && known.register === register)) return;
    this.watched.push({ file, register });
    for (const [wave, snapshots] of this.stacks) {
      for (const { exec, values } of snapshots) values.push(this.save(wave, file, register, exec));
    }
  }

  call(wave: Wave): void {
    const { exec } = wave;
    const snapshots = this.stacks.get(wave) ?? [];
    this.stacks.set(wave, snapshots);
    snapshots.push({ exec, values: this.watched.map(({ file, register }) => this.save(wave, file, register, exec)) });
  }

  private save(wave: Wave, file: RegisterFile, register: number, exec: Lanes): Int32Array | number | undefined {
    if (file === "scalar") return wave.scalar(register);
    if (!this.isSavedVector(register) && exec.low === -1 && exec.high === wave.allLanes.high) return undefined;
    const start = wave.indexOf(file, register, 0);
    return wave.words.slice(start, start + wave.size);
  }

  private isSavedVector(register: number): boolean {
    if (register < AGPR0) return isSavedVgpr(register);
    return register >= FIRST_SAVED_AGPR && this.machine.target.accumulators === "unified";
  }

  return(wave: Wave, site: Site): void {
    const snapshots = this.stacks.get(wave);
    const snapshot = snapshots?.pop();
    if (snapshots?.length === 0) this.stacks.delete(wave);
    if (!snapshot) return;
    const { exec, values } = snapshot;
    if (wave.exec.low !== exec.low || wave.exec.high !== exec.high) {
      this.report(wave, site, "exec", undefined);
      wave.setMask(EXEC, exec);
    }
    for (let index = 0; index < values.length; index++) {
      const saved = values[index];
      const { register } = this.watched[index];
      if (typeof saved === "number") this.compareSgpr(wave, site, register, saved);
      else if (saved) this.compareVgpr(wave, site, register, saved, exec);
    }
  }

  endWave(wave: Wave): void {
    this.stacks.delete(wave);
  }

  private compareSgpr(wave: Wave, site: Site, register: number, saved: number): void {
    if (wave.scalar(register) === saved) return;
    if (this.callersKnowCallee(wave) || (!isSavedByBoth(register) && this.machine.code.abi === "pal")) {
      this.spoil(wave, site, "scalar", register, 0);
      return;
    }
    this.report(wave, site, registerName("scalar", register), undefined);
    // The caller goes on as if it had been restored, so that its own return is not a further fault.
    wave.setScalar(register, saved);
  }

  private compareVgpr(wave: Wave, site: Site, register: number, saved: Int32Array, exec: Lanes): void {
    const owesActiveLanes = this.isSavedVector(register);
    const start = wave.indexOf("vector", register, 0);
    let changed = NO_LANES;
    for (let lane = 0; lane < wave.size; lane++) {
      if (wave.words[start + lane] === saved[lane] || (!owesActiveLanes && hasLane(exec, lane))) continue;
      if (this.callersKnowCallee(wave)) {
        this.spoil(wave, site, "vector", register, lane);
      } else {
        changed = unite(changed, oneLane(lane));
        wave.words[start + lane] = saved[lane];
      }
    }
    if (isEmpty(changed)) return;
    const name = registerName("vector", register);
    this.report(wave, site, owesActiveLanes ? name : `inactive lanes of ${name}`, changed);
  }

  /** LLVM lets a local function skip its saves, since it has told every caller what the function changes. */
  private callersKnowCallee(wave: Wave): boolean {
    const callee = this.machine.code.functionAt(wave.calls[wave.calls.length - 1].callee);
    // The linker also makes hidden symbols local, but the compiler saw those as external.
    return !callee || (callee.isLocal && callee.visibility === undefined);
  }

  /** Makes the value unset, so that it is reported only if a caller relies on it. */
  private spoil(wave: Wave, site: Site, file: RegisterFile, register: number, lane: number): void {
    wave.setUnsetBits(file, register, lane, -1);
    this.machine.origins?.set(
      wave,
      { file, register, lane },
      { kind: "clobbered", address: site.address, file, register },
    );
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
