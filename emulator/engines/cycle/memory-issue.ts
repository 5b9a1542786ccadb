import type { CounterEvent } from "../../../isa/counters/index.js";
import type { Check } from "../../checks/check.js";
import { checksAny } from "../../code/kernel-code.js";
import type { LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { Space, spacesCounted } from "../../state/in-flight.js";
import type { Wave } from "../../state/wave.js";
import type { Interpreter } from "../interpreter/interpreter.js";
import type { Machine } from "../machine.js";
import { Arrivals } from "./arrivals.js";
import type { CompletionPolicy } from "./completion.js";
import { Operation } from "./counters.js";
import { LateStores } from "./late-stores.js";
import type { Parameters } from "./parameters.js";
import type { TimedSite, TimedWave } from "./residents.js";
import { StaleLines } from "./stale-lines.js";
import { Traffic } from "./unit-memory.js";

const isVectorStore = ({ memory, guards }: CounterEvent): boolean => memory === "vector" && guards === "nothing";

/** Runs instructions on the interpreter, and makes their memory operations complete later. */
export class MemoryIssue implements Check {
  readonly stores: LateStores;
  /** Absent where checks judge what waves see of each other: a wave then goes on as if its caches were fresh. */
  readonly staleLines: StaleLines | undefined;
  readonly traffic = new Traffic();
  private readonly arrivals = new Arrivals();
  /** The instruction that the interpreter is in the middle of. */
  private running: TimedWave | undefined;
  private operation: Operation | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly interpreter: Interpreter,
    private readonly parameters: Parameters,
    private readonly policy: CompletionPolicy,
  ) {
    this.stores = new LateStores(machine);
    const showsStaleLines = policy.delaysData && !checksAny(machine, "stale-cache", "global-race");
    this.staleLines = showsStaleLines ? new StaleLines(machine) : undefined;
    // After a finding the wave goes on as if it had waited, as in the other engines, so that they report the same.
    const { onFault } = machine.findings;
    machine.findings.onFault = (wave, fault) => {
      this.running?.registers.landAll();
      this.running?.counters.landEarly(() => true);
      onFault?.(wave, fault);
    };
  }

  runWithoutEvents(timed: TimedWave, { site, registerKeys }: TimedSite): void {
    this.running = timed;
    timed.registers.before(registerKeys, timed.clock.readyAt);
    this.interpreter.step(timed.wave, site);
    timed.registers.showFinal();
  }

  /** Runs an instruction that raises a counter, at the cycle at which the wave's clock stands. */
  run(timed: TimedWave, { site, registerKeys, loadsRegisters, caches }: TimedSite): void {
    const { wave, registers } = timed;
    const cycle = timed.clock.readyAt;
    this.running = timed;
    registers.before(registerKeys, cycle);
    const operation = new Operation(wave, site);
    if (site.instruction.format === "flat" && !loadsRegisters) operation.ldsPart = new Operation(wave, site);
    const load = loadsRegisters && this.policy.delaysData ? registers.hold(operation, cycle) : undefined;
    this.operation = operation;
    this.traffic.reset();
    this.interpreter.step(wave, site);
    this.showFinalMemory();
    this.raiseCounters(timed, operation, loadsRegisters);
    if (caches.writesBack) this.writeBack(timed, caches.writesBack, operation);
    if (load) registers.add(load);
    registers.showFinal();
  }

  access(wave: Wave, _site: Site, step: AccessStep, accesses: LaneAccesses): void {
    const { running, stores, staleLines } = this;
    if (!running?.next) return;
    const cycle = running.clock.readyAt;
    running.group.unit.memory.access(step, accesses, wave, cycle, this.traffic);
    this.followArrivals(running, step, accesses);
    if (!this.policy.delaysData) return;
    const isGlobal = (accesses.spaces & Space.global) !== 0;
    this.showFinalMemory();
    if (step.kind === "load") {
      this.traffic.linesDoneAt += stores.beforeRead(wave, accesses, cycle) - cycle;
      if (isGlobal) staleLines?.beforeRead(running, running.next.caches, step, accesses);
      return;
    }
    stores.beforeWrite(accesses, step.kind === "store" ? this.operation : undefined);
    if (!isGlobal) return;
    staleLines?.beforeWrite(running, running.next.caches, step, accesses);
    // Any write may be a release there.
    if (this.machine.target.releaseCoversGroup) this.landStoresOfMates(running);
  }

  releaseVgprs(wave: Wave): void {
    if (this.running) this.stores.loseScratch(wave, this.running.clock.readyAt);
  }

  /** Where a group shares an ordered cache, a barrier publishes the global stores that are still pending. */
  signalBarrier(): void {
    if (this.stores.groupSharesCache) this.running?.counters.landEarly(isVectorStore);
  }

  private followArrivals({ counters }: TimedWave, step: AccessStep, accesses: LaneAccesses): void {
    const { traffic, arrivals, operation } = this;
    if (step.kind !== "store" && operation?.site.writes.length)
      traffic.ldsDoneAt = Math.max(traffic.ldsDoneAt, arrivals.read(accesses));
    if (step.source.arrives && operation) arrivals.add(accesses, { operation, counters });
  }

  /** Stale lines go into the heap over late stores, so they come out first. */
  private showFinalMemory(): void {
    this.staleLines?.showFinal();
    this.stores.showFinal();
  }

  private writeBack(timed: TimedWave, caches: number, operation: Operation): void {
    operation.landsAt = this.policy.writeBackLanding(timed.clock.readyAt);
    this.staleLines?.writeBack(timed, caches, operation);
    this.landStoresOfMates(timed);
  }

  /** Where a group shares an ordered cache, one wave can release the stores that the others still have pending. */
  private landStoresOfMates(timed: TimedWave): void {
    if (!this.stores.groupSharesCache) return;
    for (const mate of timed.group.waves) if (mate !== timed) mate.counters.landEarly(isVectorStore);
  }

  private raiseCounters({ clock, counters, recorder }: TimedWave, operation: Operation, loadsRegisters: boolean): void {
    const { traffic, policy } = this;
    const { events, translation, address } = operation.site;
    const cycle = clock.readyAt;
    operation.landsAt = operation.ldsPart.landsAt = 0;
    let lastEnd = 0;
    for (const event of events) {
      const part = event.memory === "lds" ? operation.ldsPart : operation;
      const isFlatHalf = events.length > 1 && event.memory !== "none";
      const carriesData = !isFlatHalf || (traffic.spaces & spacesCounted(event)) !== 0;
      const finish = policy.finish(cycle, this.modelledFinish(event, cycle));
      const end = counters.raise(part, event, finish, carriesData);
      part.endsAt = Math.max(part.endsAt, end);
      const dataAt = loadsRegisters && event.writeOrder === undefined ? finish : end;
      if (carriesData) part.landsAt = Math.max(part.landsAt, policy.landing(dataAt, loadsRegisters));
      lastEnd = Math.max(lastEnd, end);
      recorder?.operation(address, cycle, end, event.counter);
    }
    if (translation) {
      const finish = Math.min(cycle + this.parameters.memorySourceHold, lastEnd);
      const end = counters.raise(operation, translation, finish, false);
      recorder?.operation(address, cycle, end, translation.counter);
    }
    recorder?.traffic(lastEnd - cycle, traffic);
  }

  /** An operation that touches no memory, such as a permutation or one with no active lane, takes the least time. */
  private modelledFinish({ memory }: CounterEvent, cycle: number): number {
    const { traffic, parameters } = this;
    switch (memory) {
      case "lds":
        return traffic.ldsDoneAt || cycle + parameters.ldsLatency;
      case "vector":
        return traffic.linesDoneAt || cycle + parameters.ldsLatency;
      case "scalar":
        return traffic.linesDoneAt || cycle + parameters.scalarLatency;
      default:
        return cycle + parameters.exportLatency;
    }
  }
}
