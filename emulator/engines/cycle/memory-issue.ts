import type { CounterEvent } from "../../../isa/counters/index.js";
import type { Check } from "../../checks/check.js";
import type { LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { spacesCounted } from "../../state/in-flight.js";
import type { Wave } from "../../state/wave.js";
import type { Interpreter } from "../interpreter/interpreter.js";
import type { Machine } from "../machine.js";
import type { CompletionPolicy } from "./completion.js";
import { Operation } from "./counters.js";
import { LateStores } from "./late-stores.js";
import type { Parameters } from "./parameters.js";
import type { TimedSite, TimedWave } from "./residents.js";
import { Traffic } from "./unit-memory.js";

/** Runs instructions on the interpreter, and makes their memory operations complete later. */
export class MemoryIssue implements Check {
  readonly stores: LateStores;
  readonly traffic = new Traffic();
  /** The instruction that the interpreter is in the middle of. */
  private running: TimedWave | undefined;
  private operation: Operation | undefined;

  constructor(
    machine: Machine,
    private readonly interpreter: Interpreter,
    private readonly parameters: Parameters,
    private readonly policy: CompletionPolicy,
  ) {
    this.stores = new LateStores(machine);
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
  run(timed: TimedWave, { site, registerKeys, loadsRegisters }: TimedSite): void {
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
    this.stores.showFinal();
    this.raiseCounters(timed, operation, loadsRegisters);
    if (load) registers.add(load);
    registers.showFinal();
  }

  access(wave: Wave, _site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (!this.running) return;
    const cycle = this.running.clock.readyAt;
    this.running.group.unit.memory.access(step, accesses, wave, cycle, this.traffic);
    if (!this.policy.delaysData) return;
    if (step.kind === "load") this.stores.beforeRead(wave, accesses, cycle);
    else this.stores.beforeWrite(accesses, step.kind === "store" ? this.operation : undefined);
  }

  releaseVgprs(wave: Wave): void {
    if (this.running) this.stores.loseScratch(wave, this.running.clock.readyAt);
  }

  /** Where a group shares an ordered cache, a barrier publishes the global stores that are still pending. */
  signalBarrier(): void {
    if (!this.stores.groupSharesCache) return;
    this.running?.counters.landEarly(({ memory, guards }) => memory === "vector" && guards === "nothing");
  }

  private raiseCounters({ clock, counters, recorder }: TimedWave, operation: Operation, loadsRegisters: boolean): void {
    const { traffic, policy } = this;
    const { events, address } = operation.site;
    const cycle = clock.readyAt;
    operation.landsAt = operation.ldsPart.landsAt = 0;
    let lastEnd = 0;
    for (const event of events) {
      const part = event.memory === "lds" ? operation.ldsPart : operation;
      const isFlatHalf = events.length > 1 && event.memory !== "none";
      const carriesData = !isFlatHalf || (traffic.spaces & spacesCounted(event)) !== 0;
      const finish = policy.finish(cycle, this.modelledFinish(event, cycle));
      const end = counters.raise(part, event, finish, carriesData);
      const dataAt = loadsRegisters && event.writeOrder === undefined ? finish : end;
      if (carriesData) part.landsAt = Math.max(part.landsAt, policy.landing(dataAt, loadsRegisters));
      lastEnd = Math.max(lastEnd, end);
      recorder?.operation(address, cycle, end, event.counter);
    }
    recorder?.traffic(address, lastEnd - cycle, traffic);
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
