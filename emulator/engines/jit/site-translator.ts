import { EXEC, type RegisterFile } from "../../../isa/registers.js";
import { constant, type Expr, OPS, scalar, vector } from "../../../isa/semantics/expr.js";
import type { Use } from "../../../isa/semantics/footprint.js";
import type { MatrixProduct } from "../../../isa/semantics/matrix/product.js";
import { LOADED_SCALAR, LOADED_VECTOR, type Write } from "../../../isa/semantics/operation.js";
import type { Computation } from "../../code/computation.js";
import { QuickTest } from "../../code/quick-test.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { lowBytes } from "../../state/heap.js";
import { ZERO_ROW } from "../../state/heap-map.js";
import { Space } from "../../state/in-flight.js";
import {
  ACCESS_LANES,
  CONDITION,
  Field,
  JUMP_TARGET,
  SUSPECT_LANES,
  shadowOf,
  UNSET_STORE_LANES,
  unsetLanesOf,
  WRITTEN_BITS,
} from "../../state/layout.js";
import { WAVE } from "../../state/wave-code.js";
import { anyBit, type MayBeUnset, shadowsOf, shadowWrites } from "../../unset/shadows.js";
import { I32, I64, Type } from "../../wasm/opcodes.js";
import { directDestinations, loadedRows, planAccess } from "./access-plan.js";
import { ringStores, writesOfIssue, writesOfWait } from "./counter-writes.js";
import type { Emission } from "./emission.js";
import { FusedLoads } from "./fused-loads.js";
import { dwordsToJoin, joined } from "./joined-accesses.js";
import { SCALAR_LOAD_SIGNATURE } from "./memory/access-functions.js";
import { ACCESS_SIGNATURE, type AccessShape } from "./memory/access-shape.js";
import { type AccessTests, accessTestsOf } from "./memory/access-tests.js";
import { emitAtomic } from "./memory/atomic-code.js";
import { Products } from "./products.js";
import { isDecision } from "./translatable.js";

const { and, or, xor } = OPS;

const isLoaded = ({ file, register }: Use): boolean => register >= (file === "scalar" ? LOADED_SCALAR : LOADED_VECTOR);
/** Checks look at the shadow of a jump's target, but at that of no other staging register. */
const hasShadow = (use: Use): boolean =>
  !isLoaded(use) || (use.file === "scalar" && use.register >> 1 === JUMP_TARGET >> 1);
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
  private readonly fusedLoads: FusedLoads;
  private readonly products: Products;
  private readonly mayBeUnset: MayBeUnset = (file, register) =>
    this.followed.some((use) => isSameRegister(use, file, register));

  constructor(private readonly emission: Emission) {
    this.fusedLoads = new FusedLoads(emission);
    this.products = new Products(emission);
  }

  translate(site: Site): void {
    const { fuser, machine } = this.emission;
    const { accesses, result } = site.steps;
    this.emitGuards(site);
    this.emitLaneTests(site);
    if (site.notes) fuser.add(site.notes.writes);
    if (site.wait && machine.tracksCounters) fuser.add(writesOfWait(site.wait, machine.target));

    const fused = accesses.length > 0 ? this.fusedLoads.fuse(site, this.followed.length === 0) : undefined;
    const isDone = !fused && this.emitAccesses(site);
    if (site.events.length > 0 && machine.tracksCounters) {
      const spaces = accesses.length === 0 ? constant(0) : fused ? constant(Space.lds) : scalar(Field.accessSpaces);
      fuser.store(ringStores(site, spaces));
      fuser.add(writesOfIssue(site));
    }
    this.addResult(result, isDone ? [] : (fused ?? result.writes));
    if (site.operation.matrix) this.emitProduct(site, site.operation.matrix);
    this.products.noteWrites(site);

    const { unset } = machine.standIns;
    if (unset && isDecision(site.control) && this.followed.length > 0) {
      fuser.flush();
      this.emission.handOverIf(() => this.emission.code.scalar(shadowOf("scalar", unset.decidesBranch)));
    }
  }

  private emitProduct(site: Site, product: MatrixProduct): void {
    const { fuser, machine } = this.emission;
    this.products.emit(product);
    if (machine.tracksUnset) fuser.addDefined([], site.writes);
  }

  /** Tells whether the accesses have made the site's writes too. */
  private emitAccesses(site: Site): boolean {
    const { code, machine } = this.emission;
    if (site.steps.accesses.length === 0) return false;
    // The exact judge of races knows only the site's own steps.
    const dwords = machine.judgesRaces || this.followed.length > 0 ? [] : dwordsToJoin(site);
    const whole = dwords.length > 0 ? [joined(dwords)] : [];
    const accesses = [...whole, ...site.steps.accesses.slice(dwords.length)];
    const movesWrittenBits = accesses.some((step) => this.movesWrittenBits(step));
    const destinations = movesWrittenBits ? undefined : directDestinations(site, accesses);
    for (const [index, step] of accesses.entries()) {
      const tests = accessTestsOf(machine, site, step);
      const isJoined = step === whole[0];
      const id = site.idOf(isJoined ? dwords[0] : step);
      if (tests.global.length + tests.lds.length > 0) code.setScalar(Field.accessId, () => code.i32(id));
      if (step.file === "scalar") this.emitScalarLoad(step, tests);
      else this.emitVectorAccess(step, { tests, isJoined }, destinations?.get(step), index > 0);
    }
    return destinations !== undefined;
  }

  private emitGuards(site: Site): void {
    const { fuser, machine } = this.emission;
    const { accesses, result } = site.steps;
    const usesLanes =
      accesses.some(({ file }) => file === "vector") || result.writes.some(({ kind }) => kind !== "scalar");
    if (usesLanes && !site.sawPartialExec) fuser.guardFullExec();
    fuser.guardAssumptions(site.assumptions);
    for (const { when } of site.quickTests) if (when.uniform) fuser.guardZero(when);
    this.followed = [];
    const { unset } = machine.standIns;
    if (!unset) return;
    for (const step of accesses) {
      this.guardOrFollow(step.staging, (use) => unset.isCarried(step, use));
      if (step.update) this.guardOrFollow(step.update, () => false);
    }
    this.guardOrFollow(result, () => true);
    if (site.operation.matrix) for (const use of site.reads) fuser.guardDefined(use);
  }

  private emitLaneTests({ quickTests }: Site): void {
    const { code, fuser } = this.emission;
    const tests = quickTests.map(({ when }) => when).filter(({ uniform }) => !uniform);
    if (tests.length === 0) return;
    fuser.add([new QuickTest(tests.reduce((any, when) => or(any, when))).write]);
    fuser.flush();
    this.emission.handOverIf(() => code.mask(SUSPECT_LANES).op(I64.eqz).op(I32.eqz));
  }

  private guardOrFollow({ footprint, seenUnset }: Computation, mayFollow: (use: Use) => boolean): void {
    // An unset EXEC brings in lanes that no guard covers.
    const followsAll = seenUnset.some((use) => isSameRegister(use, "scalar", EXEC));
    for (const use of footprint.unsetSources) {
      if (isLoaded(use)) continue;
      // Only the interpreter follows origins.
      if ((followsAll || seenUnset.includes(use)) && !this.emission.machine.origins && mayFollow(use)) {
        this.followed.push(use);
        if (use.isLaneMask) this.followed.push({ ...use, register: use.register + 1 });
      } else this.emission.fuser.guardDefined(use);
    }
  }

  private movesWrittenBits(step: AccessStep): boolean {
    if (step.file === "scalar" || step.kind === "atomic" || this.emission.machine.origins) return false;
    if (step.metUnsetRegion) return true;
    if (step.kind === "load") return step.loadedUnset && step.space !== "global";
    return (
      this.followed.length > 0 &&
      step.staging.footprint.reads.some(({ file, register }) => this.mayBeUnset(file, register))
    );
  }

  /** `writes` are those that are still to be made. */
  private addResult(result: Computation, writes: readonly Write[]): void {
    const { fuser, machine } = this.emission;
    if (!machine.tracksUnset) fuser.add(writes);
    else if (this.followed.length === 0 || writes.length === 0)
      fuser.addDefined(writes, result.footprint.written.filter(hasShadow));
    else fuser.add([...shadowWrites(writes, machine.waveSize, this.mayBeUnset), ...writes]);
  }

  private emitScalarLoad(step: AccessStep, tests: AccessTests): void {
    const { code, fuser } = this.emission;
    fuser.add(step.staging.writes);
    fuser.flush();
    if (step.lanes === ACCESS_LANES) this.emission.handOverIf(() => code.scalar(ACCESS_LANES).op(I32.eqz));
    this.emission.handOverIf(() =>
      code
        .get(WAVE)
        .call(
          this.emission.module.import(
            this.emission.functions.scalarLoad(tests, step.bytes, step.into),
            SCALAR_LOAD_SIGNATURE,
          ),
        )
        .op(I32.eqz),
    );
    fuser.noteEffect();
  }

  private emitVectorAccess(
    step: AccessStep,
    { tests, isJoined }: Pick<AccessShape, "tests" | "isJoined">,
    destination: number | undefined,
    addsToSpaces: boolean,
  ): void {
    const { code, fuser, module, machine } = this.emission;
    const { kind, bytes } = step;
    const lanes = step.source.limit ? EXEC : step.lanes;
    const space = step.space === "scalar" ? "global" : step.space;
    const { writes, address, addressRow, displacement, dataRow } = planAccess(step, destination);
    const movesWrittenBits = this.movesWrittenBits(step);
    const stagesDisplacement: Write[] =
      displacement.kind === "constant" ? [] : [{ kind: "scalar", register: CONDITION, value: displacement }];
    fuser.add([...writes, ...stagesDisplacement, ...(movesWrittenBits ? this.writtenBitsBefore(step) : [])]);
    fuser.flush();

    const hasAllLanes =
      fuser.constantOf(lanes) === -1 && (machine.waveSize === 32 || fuser.constantOf(lanes + 1) === -1);
    const shape: AccessShape = {
      space,
      address,
      kind,
      bytes,
      hasAllLanes,
      isJoined,
      movesWrittenBits,
      part: movesWrittenBits && step.metUnsetRegion ? "data" : "defined",
      tests,
    };
    const access = this.emission.functions.vectorAccess(shape);
    code.get(WAVE);
    if (addressRow === undefined) code.i32(ZERO_ROW);
    else code.rowAddress(addressRow);
    if (displacement.kind === "constant") code.i32(displacement.value);
    else code.scalar(CONDITION);
    code.rowAddress(dataRow);
    if (hasAllLanes) code.allLanes();
    else code.mask(lanes);
    const spaces = code.call(module.import(access, ACCESS_SIGNATURE)).keep(Type.i32);
    this.emission.handOverIf(() => code.get(spaces).op(I32.eqz));
    if (addsToSpaces) code.scalar(Field.accessSpaces).get(spaces).op(I32.or).set(spaces);
    if (machine.tracksCounters) code.setScalar(Field.accessSpaces, () => code.get(spaces));
    code.release(spaces);
    if (kind === "atomic") emitAtomic(code, module, step);
    fuser.noteEffect();
    if (movesWrittenBits && kind === "load") this.takeWrittenBits(step);
  }

  private writtenBitsBefore(step: AccessStep): Write[] {
    const stage = (value: Expr, dword: number): Write => ({ kind: "vector", register: WRITTEN_BITS + dword, value });
    if (step.kind === "load")
      return step.source.when ? loadedRows(step).map((_, dword) => stage(constant(-1), dword)) : [];
    const shadows = shadowsOf(step.source.data ?? [], this.emission.machine.waveSize, this.mayBeUnset);
    const writes = shadows.map((shadow, dword) => stage(xor(shadow, -1), dword));
    if (step.space === "lds" || step.space === "scratch") return writes;
    const suspect = this.emission.machine.standIns.unset?.suspectStore(step, shadows) ?? constant(0);
    // The interpreter makes the shadow for the first store with an unset bit.
    const needsShadow = step.metUnsetRegion ? [] : shadows.map((shadow) => anyBit(and(shadow, lowBytes(step.bytes))));
    const needsInterpreter = needsShadow.reduce((any, one) => or(any, one), suspect);
    return [...writes, { kind: "mask", register: UNSET_STORE_LANES, value: needsInterpreter }];
  }

  /** Turns the written bits that a load brought into the shadows of what it loaded. */
  private takeWrittenBits(step: AccessStep): void {
    for (const dword of loadedRows(step).keys()) {
      const register = (step.into ?? 0) + dword;
      const shadow = and(xor(vector(WRITTEN_BITS + dword), -1), lowBytes(step.bytes));
      this.emission.fuser.add([
        { kind: "vector", register: shadowOf("vector", register), value: shadow },
        { kind: "mask", register: unsetLanesOf(register), value: anyBit(shadow) },
      ]);
      this.followed.push({ file: "vector", register, bits: -1, lanes: "active" });
    }
  }
}
