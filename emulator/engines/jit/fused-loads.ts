import { isInExec } from "../../../isa/registers.js";
import { apply, constant, type Expr, scalar, vector } from "../../../isa/semantics/expr.js";
import { LOADED_VECTOR, type Write } from "../../../isa/semantics/operation.js";
import { rewrite } from "../../../isa/semantics/rewrite.js";
import type { Site } from "../../code/site.js";
import { type AccessStep, Pattern } from "../../code/steps.js";
import { Field } from "../../state/layout.js";
import { WAVE } from "../../state/wave-code.js";
import { I32 } from "../../wasm/opcodes.js";
import { type LdsAddress, plainLdsAddress } from "./access-plan.js";
import type { Emission } from "./emission.js";
import { accessTestsOf } from "./memory/access-tests.js";
import { SERIES_SIGNATURE, type SeriesShape, seriesTable } from "./memory/load-series.js";
import { LOAD_NEIGHBOURS, LOAD_ONE_ADDRESS } from "./pseudo-primitives.js";

interface FusedLoad extends LdsAddress, SeriesShape {
  readonly step: AccessStep;
  readonly id: number;
}

const isSameSeries = (a: FusedLoad, b: FusedLoad): boolean =>
  a.row === b.row && a.pattern === b.pattern && a.bytes === b.bytes;

/** Whether loads through a row that come after a site are not sure to find what they would before it. */
function endsSeries(site: Site, row: number): boolean {
  const writesLds = site.steps.accesses.some(
    ({ kind, space }) => kind !== "load" && (space === "lds" || space === "flat"),
  );
  if (writesLds || site.control) return true;
  return site.writes.some(({ file, register }) => (file === "vector" ? register === row : isInExec(register)));
}

/** Turns LDS loads whose addresses have a pattern (`memory/load-series.ts`) into values of a run. */
export class FusedLoads {
  /** The loads further on that a test has covered. */
  private readonly tested = new Set<AccessStep>();

  constructor(private readonly emission: Emission) {}

  /** The writes of a site in terms of memory, if all its accesses can fuse. Their tests are emitted. */
  fuse(site: Site, mayFuse: boolean): Write[] | undefined {
    const loads = mayFuse && this.emission.fuser.hasFullExec ? this.loadsOf(site) : [];
    for (const load of loads) if (!this.tested.has(load.step)) this.emitTest(load);
    for (const step of site.steps.accesses) this.tested.delete(step);
    if (loads.length === 0) return undefined;
    const loaded = new Map(loads.flatMap(valuesOf));
    const inMemory = (part: Expr): Expr | undefined => (part.kind === "vector" ? loaded.get(part.register) : undefined);
    return site.steps.result.writes.map((write) => ({ ...write, value: rewrite(write.value, inMemory) }));
  }

  /** All of a site's accesses, or none. */
  private loadsOf(site: Site): FusedLoad[] {
    const { accesses, result } = site.steps;
    const loads = accesses.flatMap((step) => this.loadOf(site, step) ?? []);
    if (loads.length === 0 || loads.length < accesses.length) return [];
    return result.footprint.reads.every(({ file, lanes }) => file === "scalar" || lanes === "active") ? loads : [];
  }

  private loadOf(site: Site, step: AccessStep): FusedLoad | undefined {
    const { patterns: pattern, loadedUnset, bytes } = step;
    if (loadedUnset || (pattern !== Pattern.oneAddress && pattern !== Pattern.neighbours)) return undefined;
    const address = plainLdsAddress(step);
    const tests = accessTestsOf(this.emission.machine, site, step);
    if (!address || !tests.lds.every(({ inline }) => inline)) return undefined;
    return { ...address, step, id: site.idOf(step), pattern, bytes, tests };
  }

  private seriesFrom(first: FusedLoad): FusedLoad[] {
    const series: FusedLoad[] = [];
    for (const site of this.emission.sitesAhead()) {
      series.push(...this.loadsOf(site).filter((load) => isSameSeries(load, first)));
      if (endsSeries(site, first.row)) break;
    }
    return series;
  }

  /** It comes before the pending run, which changes nothing that it reads. */
  private emitTest(first: FusedLoad): void {
    const { code, module, fuser, functions, stopBefore, tables } = this.emission;
    const { row, pattern, bytes, tests } = first;
    const series = this.seriesFrom(first);
    for (const { step } of series) this.tested.add(step);
    const test = module.import(functions.seriesTest({ pattern, bytes, tests }), SERIES_SIGNATURE);
    const table = tables.add(seriesTable(series));
    stopBefore(fuser.startOfRunThatKeeps(row), () =>
      code.get(WAVE).rowAddress(row).base().i32(table).op(I32.add).call(test).op(I32.eqz),
    );
  }
}

/** By the unnamed register that the interpreter would load. */
function valuesOf({ row, displacement, pattern, step }: FusedLoad): [number, Expr][] {
  const primitive = pattern === Pattern.neighbours ? LOAD_NEIGHBOURS : LOAD_ONE_ADDRESS;
  const width = constant(Math.min(step.bytes, 4));
  return Array.from({ length: Math.ceil(step.bytes / 4) }, (_, dword) => [
    (step.into ?? LOADED_VECTOR) + dword,
    apply(primitive, [vector(row), scalar(Field.lds), constant(displacement + 4 * dword), width]),
  ]);
}
