import { apply, constant, type Expr, scalar, vector } from "../../../isa/semantics/expr.js";
import { LOADED_VECTOR, type Write } from "../../../isa/semantics/operation.js";
import type { Site } from "../../code/site.js";
import { type AccessStep, Pattern } from "../../code/steps.js";
import { Field } from "../../state/layout.js";
import { WAVE } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import { I32, Type } from "../../wasm/opcodes.js";
import type { LastingMachine } from "../machine.js";
import { type LdsAddress, plainLdsAddress } from "./access-plan.js";
import type { Emission } from "./emission.js";
import { type AccessTests, accessTestsOf } from "./memory/access-tests.js";
import { CHUNK_LIST_BYTES, LISTED_TESTS_SIGNATURE, SUMMARY_SIGNATURE } from "./memory/patterns.js";
import { LOAD_NEIGHBOURS, LOAD_ONE_ADDRESS } from "./pseudo-primitives.js";

interface FusedLoad extends LdsAddress {
  readonly step: AccessStep;
  readonly pattern: Pattern;
  readonly tests: AccessTests;
}

/** Of an address register that has not changed since. */
interface Summary {
  readonly pattern: Pattern;
  readonly highest: Local;
  readonly chunkList: number;
  /** The largest distance beyond an address that is known to be inside LDS. */
  reach: number;
}

function fusedLoadOf(machine: LastingMachine, site: Site, step: AccessStep): FusedLoad | undefined {
  const { patterns: pattern, loadedUnset } = step;
  if (loadedUnset || (pattern !== Pattern.oneAddress && pattern !== Pattern.neighbours)) return undefined;
  const address = plainLdsAddress(step);
  const tests = accessTestsOf(machine, site, step);
  return address && tests.lds.every(({ inline }) => inline) ? { ...address, step, pattern, tests } : undefined;
}

/** Turns LDS loads whose addresses have a pattern (`memory/patterns.ts`) into values of a run. */
export class FusedLoads {
  private readonly summaries = new Map<number, Summary>();

  constructor(private readonly emission: Emission) {}

  /** The writes of a site in terms of memory, if all its accesses can fuse. Their tests are emitted. */
  fuse(site: Site): Write[] | undefined {
    const { steps } = site;
    const { fuser, machine } = this.emission;
    const loads = steps.accesses.flatMap((step) => fusedLoadOf(machine, site, step) ?? []);
    if (loads.length === 0 || loads.length < steps.accesses.length || !fuser.hasFullExec) return undefined;
    const loaded = new Map(loads.flatMap(valuesOf));
    const writes = steps.result.writes.flatMap((write) => {
      const value = write.value.kind === "vector" ? loaded.get(write.value.register) : undefined;
      return value ? [{ ...write, value }] : [];
    });
    if (writes.length < steps.result.writes.length) return undefined;
    for (const load of loads) this.emitTests(load, site.idOf(load.step));
    return writes;
  }

  noteWrites(site: Site): void {
    if (this.summaries.size === 0) return;
    for (const { file, register } of site.writes) if (file === "vector") this.summaries.delete(register);
  }

  /** They come before the pending run, which changes nothing that they read. */
  private emitTests({ row, displacement, pattern, step, tests }: FusedLoad, id: number): void {
    const { code, module, fuser, functions, stopBefore, machine } = this.emission;
    const start = fuser.startOfRunThatKeeps(row);
    const isTested = machine.tracksUnset || tests.lds.length > 0;
    const summary = this.summaryOf(row, pattern, isTested);
    const reach = displacement + step.bytes;
    if (reach > summary.reach) {
      stopBefore(start, () => code.get(summary.highest).i32(reach).op(I32.add).scalar(Field.ldsBytes).op(I32.gtU));
      summary.reach = reach;
    }
    if (!isTested) return;
    if (tests.lds.length > 0) code.setScalar(Field.accessId, () => code.i32(id));
    const listedTests = functions.listedTests(tests, step.bytes, pattern);
    stopBefore(start, () => {
      code.get(WAVE).base().i32(summary.chunkList).op(I32.add).i32(displacement);
      code.call(module.import(listedTests, LISTED_TESTS_SIGNATURE)).op(I32.eqz);
    });
  }

  private summaryOf(row: number, pattern: Pattern, listsChunks: boolean): Summary {
    const { code, module, functions, tables } = this.emission;
    const known = this.summaries.get(row);
    if (known?.pattern === pattern) return known;
    const chunkList = tables.take(CHUNK_LIST_BYTES);
    code
      .rowAddress(row)
      .base()
      .i32(chunkList)
      .op(I32.add)
      .call(module.import(functions.summary(pattern, listsChunks), SUMMARY_SIGNATURE));
    const summary = { pattern, highest: code.keep(Type.i32), chunkList, reach: 0 };
    this.summaries.set(row, summary);
    return summary;
  }
}

/** By the unnamed register that the interpreter would load. */
function valuesOf({ row, displacement, pattern, step }: FusedLoad): [number, Expr][] {
  const primitive = pattern === Pattern.neighbours ? LOAD_NEIGHBOURS : LOAD_ONE_ADDRESS;
  return Array.from({ length: step.bytes / 4 }, (_, dword) => [
    (step.into ?? LOADED_VECTOR) + dword,
    apply(primitive, [vector(row), scalar(Field.lds), constant(displacement + 4 * dword)]),
  ]);
}
