import { EXEC, type RegisterFile } from "../../isa/registers.js";
import { constant, type Expr, OPS, vector } from "../../isa/semantics/expr.js";
import { LOADED_SCALAR, LOADED_VECTOR, type Write } from "../../isa/semantics/operation.js";
import { stackRegisterOf } from "../checks/stack-pointer.js";
import { lowBytes } from "../interpreter/transfer.js";
import type { Machine } from "../machine.js";
import type { Computation } from "../program/computation.js";
import type { Use } from "../program/footprint.js";
import type { Site } from "../program/site.js";
import type { AccessStep } from "../program/steps.js";
import {
  ACCESS_LANES,
  CONDITION,
  Field,
  shadowOf,
  UNSET_STORE_LANES,
  unsetLanesOf,
  WRITTEN_BITS,
} from "../state/layout.js";
import { anyBit, type MayBeUnset, shadowsOf, shadowWrites } from "../unset/shadows.js";
import type { Local } from "../wasm/code.js";
import type { ModuleBuilder } from "../wasm/module.js";
import { I32, Type } from "../wasm/opcodes.js";
import { directDestinations, loadedRows, planAccess } from "./access-plan.js";
import { ringStores, writesOfIssue, writesOfWait } from "./counter-writes.js";
import type { Fuser } from "./fuser.js";
import { type AccessFunctions, SCALAR_LOAD_SIGNATURE } from "./memory/access-functions.js";
import { ACCESS_SIGNATURE, takesSummary } from "./memory/access-shape.js";
import { emitAtomic } from "./memory/atomic-code.js";
import { Pattern, SUMMARY_SIGNATURE } from "./memory/patterns.js";
import { WAVE, type WaveCode } from "./wave-code.js";
import { JitArea, ZERO_ROW } from "./work-area.js";

const { and, xor } = OPS;

/** Emits the exit that hands the present instruction to the interpreter if a condition holds. */
export type HandOverIf = (pushCondition: () => void) => void;

const isLoaded = ({ file, register }: Use): boolean => register >= (file === "scalar" ? LOADED_SCALAR : LOADED_VECTOR);
const isSameRegister = (use: Use, file: RegisterFile, register: number): boolean =>
  use.file === file && use.register === register;

/**
 * Turns one instruction after another into guards, fused writes and calls of access functions.
 *
 * Unset bits are followed only through the sources that the interpreter has seen unset. Every other source is guarded,
 * and a failed guard teaches the next translation.
 */
export class SiteTranslator {
  /** The sources of the present site that are not guarded. */
  private followed: Use[] = [];
  /** For address rows that have not changed since their summary was made. */
  private readonly summaries = new Map<number, { readonly bytes: number; readonly local: Local }>();
  private readonly mayBeUnset: MayBeUnset = (file, register) =>
    this.followed.some((use) => isSameRegister(use, file, register));

  constructor(
    private readonly machine: Machine,
    private readonly code: WaveCode,
    private readonly module: ModuleBuilder,
    private readonly fuser: Fuser,
    private readonly functions: AccessFunctions,
    private readonly handOverIf: HandOverIf,
  ) {}

  translate(site: Site): void {
    const { fuser, machine } = this;
    const { accesses, result } = site.steps;
    this.emitGuards(site);
    if (site.wait && machine.tracksCounters) fuser.add(writesOfWait(site.wait, machine.target));

    const destinations =
      accesses.length > 0 && !accesses.some((step) => this.movesWrittenBits(step))
        ? directDestinations(site)
        : undefined;
    for (const [index, step] of accesses.entries()) {
      if (step.file === "scalar") this.emitScalarLoad(step);
      else this.emitVectorAccess(step, destinations?.get(step), index > 0);
    }
    if (site.events.length > 0 && machine.tracksCounters) {
      fuser.store(ringStores(site));
      fuser.add(writesOfIssue(site));
    }
    this.addResult(result, destinations !== undefined);
    for (const { file, register } of site.writes) if (file === "vector") this.summaries.delete(register);

    if (site.operation.control?.kind === "branch" && this.followed.length > 0) {
      fuser.flush();
      this.handOverIf(() => this.code.scalar(shadowOf("scalar", CONDITION)));
    }
  }

  private emitGuards(site: Site): void {
    const { fuser, machine } = this;
    const { accesses, result } = site.steps;
    const usesLanes =
      accesses.some(({ file }) => file === "vector") || result.writes.some(({ kind }) => kind !== "scalar");
    if (usesLanes && !site.sawPartialExec) fuser.guardFullExec();
    for (const { register, mask, value } of site.assumptions) fuser.guardBits(register, mask, value);
    for (const step of machine.rules.has("stack-pointer") ? accesses : []) {
      const register = stackRegisterOf(step);
      if (register !== undefined) fuser.guardBits(register, 3, 0);
    }
    this.followed = [];
    if (!machine.tracksUnset) return;
    for (const { staging, update, addressReads, source } of accesses) {
      const isOnlyData = (use: Use): boolean =>
        !source.when &&
        use.register !== EXEC &&
        !addressReads.some((read) => isSameRegister(read, use.file, use.register));
      this.guardOrFollow(staging, isOnlyData);
      if (update) this.guardOrFollow(update, () => false);
    }
    this.guardOrFollow(result, () => true);
  }

  private guardOrFollow({ unsetSources, seenUnset }: Computation, mayFollow: (use: Use) => boolean): void {
    // An unset EXEC brings in lanes that no guard covers.
    const followsAll = seenUnset.some((use) => isSameRegister(use, "scalar", EXEC));
    for (const use of unsetSources) {
      if (isLoaded(use)) continue;
      // Only the interpreter follows origins.
      if ((followsAll || seenUnset.includes(use)) && !this.machine.origins && mayFollow(use)) {
        this.followed.push(use);
        if (use.isLaneMask) this.followed.push({ ...use, register: use.register + 1 });
      } else this.fuser.guardDefined(use);
    }
  }

  private movesWrittenBits(step: AccessStep): boolean {
    if (step.file === "scalar" || step.kind === "atomic" || this.machine.origins) return false;
    if (step.kind === "load") return step.loadedUnset && step.space !== "global";
    return step.staging.reads.some(({ file, register }) => this.mayBeUnset(file, register));
  }

  private addResult({ writes, written }: Computation, isDone: boolean): void {
    const { fuser, machine } = this;
    const values = isDone ? [] : writes;
    if (!machine.tracksUnset) fuser.add(values);
    else if (this.followed.length > 0 && !isDone)
      fuser.add([...shadowWrites(writes, machine.waveSize, this.mayBeUnset), ...writes]);
    else {
      fuser.addDefined(
        values,
        written.filter((use) => !isLoaded(use)),
      );
    }
  }

  private emitScalarLoad(step: AccessStep): void {
    const { code, fuser } = this;
    fuser.add(step.staging.writes);
    fuser.flush();
    if (step.lanes === ACCESS_LANES) this.handOverIf(() => code.scalar(ACCESS_LANES).op(I32.eqz));
    this.handOverIf(() =>
      code
        .get(WAVE)
        .call(this.module.import(this.functions.scalarLoad(step.bytes, step.into), SCALAR_LOAD_SIGNATURE))
        .op(I32.eqz),
    );
    fuser.noteEffect();
  }

  private emitVectorAccess(step: AccessStep, destination: number | undefined, addsToSpaces: boolean): void {
    const { code, fuser, module, machine } = this;
    const { kind, bytes, lanes } = step;
    const space = step.space === "scalar" ? "global" : step.space;
    const { writes, addressRow, displacement, dataRow } = planAccess(step, destination);
    const movesWrittenBits = this.movesWrittenBits(step);
    const stagesDisplacement: Write[] =
      displacement.kind === "constant" ? [] : [{ kind: "scalar", register: CONDITION, value: displacement }];
    fuser.add([...writes, ...stagesDisplacement, ...(movesWrittenBits ? this.writtenBitsBefore(step) : [])]);
    fuser.flush();

    const hasAllLanes =
      fuser.constantOf(lanes) === -1 && (machine.waveSize === 32 || fuser.constantOf(lanes + 1) === -1);
    const shape = { space, viaFlat: false, kind, bytes, hasAllLanes, movesWrittenBits };
    const access = this.functions.vectorAccess(shape);
    const summary = addressRow !== undefined && takesSummary(shape) ? this.summaryOf(addressRow, bytes) : undefined;
    code.get(WAVE);
    if (addressRow === undefined) code.i32(ZERO_ROW);
    else code.rowAddress(addressRow);
    if (displacement.kind === "constant") code.i32(displacement.value);
    else code.scalar(CONDITION);
    code.rowAddress(dataRow).mask(lanes);
    if (summary === undefined) code.i32(Pattern.none);
    else code.get(summary);
    const spaces = code.call(module.import(access, ACCESS_SIGNATURE)).keep(Type.i32);
    this.handOverIf(() => code.get(spaces).op(I32.eqz));
    if (addsToSpaces) code.scalar(Field.accessSpaces).get(spaces).op(I32.or).set(spaces);
    if (machine.tracksCounters) code.setScalar(Field.accessSpaces, () => code.get(spaces));
    code.release(spaces);
    if (kind === "atomic") emitAtomic(code, module, step, machine.workArea + JitArea.hosts);
    fuser.noteEffect();
    if (movesWrittenBits && kind === "load") this.takeWrittenBits(step);
  }

  private summaryOf(row: number, bytes: number): Local {
    const { code, module, functions } = this;
    const known = this.summaries.get(row);
    if (known?.bytes === bytes && row < LOADED_VECTOR) return known.local;
    const local = known?.local ?? code.local(Type.i32);
    code
      .rowAddress(row)
      .call(module.import(functions.summary(bytes), SUMMARY_SIGNATURE))
      .set(local);
    this.summaries.set(row, { bytes, local });
    return local;
  }

  private writtenBitsBefore(step: AccessStep): Write[] {
    const stage = (value: Expr, dword: number): Write => ({ kind: "vector", register: WRITTEN_BITS + dword, value });
    if (step.kind === "load")
      return step.source.when ? loadedRows(step).map((_, dword) => stage(constant(-1), dword)) : [];
    const shadows = shadowsOf(step.source.data ?? [], this.machine.waveSize, this.mayBeUnset);
    const writes = shadows.map((shadow, dword) => stage(xor(shadow, -1), dword));
    if (step.space === "lds" || step.space === "scratch") return writes;
    const mayBeWhollyUnset = shadows
      .map((shadow) => anyBit(and(shadow, lowBytes(step.bytes))))
      .reduce((all, one) => and(all, one));
    return [...writes, { kind: "mask", register: UNSET_STORE_LANES, value: mayBeWhollyUnset }];
  }

  /** Turns the written bits that a load brought into the shadows of what it loaded. */
  private takeWrittenBits(step: AccessStep): void {
    for (const dword of loadedRows(step).keys()) {
      const register = (step.into ?? 0) + dword;
      const shadow = and(xor(vector(WRITTEN_BITS + dword), -1), lowBytes(step.bytes));
      this.fuser.add([
        { kind: "vector", register: shadowOf("vector", register), value: shadow },
        { kind: "mask", register: unsetLanesOf(register), value: anyBit(shadow) },
      ]);
      this.followed.push({ file: "vector", register, bits: -1, lanes: "active" });
    }
  }
}
