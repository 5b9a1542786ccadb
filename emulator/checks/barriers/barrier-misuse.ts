import { BarrierId, barrierNumber } from "../../../isa/rules/barriers.js";
import { type Verdict, verdict } from "../../../isa/rules/kinds.js";
import type { BarrierAction, Control } from "../../../isa/semantics/operation.js";
import type { Site } from "../../code/site.js";
import { barrierWithId, type CountedBarrier, type Phase } from "../../state/counted-barrier.js";
import { CONDITION, SYNC_RESOURCE } from "../../state/layout.js";
import { PerWave } from "../../state/per-wave.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { View } from "../view.js";
import { BarrierOrder, type Stamp } from "./barrier-order.js";

/** What a wave has done with named barriers. */
interface Dealings {
  /** Its last join, until it first passes that barrier. */
  join?: Stamp;
  /** The phase of each that it last signalled. */
  readonly signalled: Map<CountedBarrier, Phase>;
}

const INIT_FIX = "let one wave run s_barrier_init before a barrier of the whole group, or give each signal a count";

/** The uses of named barriers and of a cluster's that LLVM's AMDGPUExecutionSynchronization leaves undefined. */
export class BarrierMisuse implements Check {
  private readonly order = new BarrierOrder();
  private readonly dealings = new PerWave<Dealings>(() => ({ signalled: new Map() }));
  /** The operations that have given each barrier its present count. */
  private readonly setUps = new WeakMap<CountedBarrier, Map<Wave, Stamp>>();
  private readonly passes = new WeakMap<Phase, Stamp[]>();
  /** The leaves that are faults as soon as some wave waits at the barrier, unless that is set up anew. */
  private readonly earlyLeaves = new WeakMap<CountedBarrier, Stamp[]>();

  constructor(private readonly view: View) {}

  control(wave: Wave, { address }: Site, control: Control): void {
    if (control.kind !== "counted-barrier") return;
    const fault = this.faultOf(this.order.stamp(wave, address), control.action, wave.scalar(SYNC_RESOURCE));
    if (fault) this.view.findings.report(wave, { ...fault, address });
  }

  signalPhase(wave: Wave, _address: number, phase: Phase): void {
    this.order.signal(wave, phase);
  }

  passPhase(wave: Wave, phase: Phase): void {
    this.order.pass(wave, phase);
    if (phase.barrier.id === BarrierId.cluster) return;
    append(this.passes, phase, this.order.stamp(wave, wave.waitsAt));
    for (const leave of this.earlyLeaves.get(phase.barrier)?.splice(0) ?? [])
      this.view.findings.report(leave.wave, { ...earlyLeave(phase.barrier), address: leave.address, run: leave });

    const dealings = this.dealings.of(wave);
    const { join } = dealings;
    dealings.join = undefined;
    if (!join || this.order.pastOfPhase(phase, wave.group).has(join)) return;
    const message = `barrier ${phase.barrier.id} may be complete before the wave joins it, and then the wait never ends`;
    this.view.findings.report(wave, {
      ...verdict("joined-too-late", message, "join before a barrier of the whole group, or signal after the join"),
      address: wave.waitsAt,
      related: [{ role: "join", ...join }],
    });
  }

  private faultOf(stamp: Stamp, action: BarrierAction, id: number): Verdict | undefined {
    const { wave } = stamp;
    if (action === "leave") return this.leave(stamp);
    if (id === BarrierId.cluster && action === "signal") return secondSignalOfGroup(wave);
    if (id === BarrierId.cluster ? action === "wait" : id === BarrierId.group && action === "report") return undefined;
    const barrier = id <= BarrierId.lastNamed ? barrierWithId(wave, id) : undefined;
    if (!barrier)
      return verdict("no-such-barrier", `a kernel has no barrier ${barrierNumber(id)} for this instruction`);
    if (action === "wait") return wave.namedPhase || id === BarrierId.null ? undefined : notJoined("waits at");

    const { namedBarriers = BarrierId.lastNamed } = this.view.kernel.descriptor;
    if (id > namedBarriers) {
      const message = `the wave uses named barrier ${id}, and the descriptor gives its group ${namedBarriers}`;
      return verdict("no-such-barrier", message, "raise .amdhsa_named_barrier_count, which counts in fours");
    }
    if (id === BarrierId.null) return undefined;
    if (action === "join") this.dealings.of(wave).join = stamp;
    if (action === "init") {
      this.noteSetUp(barrier, stamp, wave.scalar(CONDITION));
      this.earlyLeaves.delete(barrier);
    }
    return action === "signal" ? this.signal(stamp, barrier) : undefined;
  }

  private noteSetUp(barrier: CountedBarrier, stamp: Stamp, count: number): void {
    const setUps = (count === barrier.expected && this.setUps.get(barrier)) || new Map<Wave, Stamp>();
    if (!setUps.has(stamp.wave)) this.setUps.set(barrier, setUps.set(stamp.wave, stamp));
  }

  /** A signal with a count needs no init before it. LLVM's model asks for one, but Triton's code has none. */
  private signal(stamp: Stamp, barrier: CountedBarrier): Verdict | undefined {
    const { id, phase } = barrier;
    const count = stamp.wave.scalar(CONDITION);
    this.dealings.of(stamp.wave).signalled.set(barrier, phase);
    if (count === 0) return this.missingSetUp(stamp, barrier, "signals");
    this.noteSetUp(barrier, stamp, count);
    const arrived = phase.arrivals.length;
    if (count > arrived) return undefined;
    return verdict(
      "barrier-count-too-low",
      `the signal sets the count of barrier ${id} to ${count}, with ${arrived} arrived`,
    );
  }

  private missingSetUp({ wave }: Stamp, barrier: CountedBarrier, verb: string): Verdict | undefined {
    const use = `the wave ${verb} barrier ${barrier.id}`;
    const setUps = [...(this.setUps.get(barrier)?.values() ?? [])];
    if (setUps.length === 0) return verdict("barrier-not-set-up", `${use}, which nothing has set up`, INIT_FIX);
    if (barrier.expected === 0) return verdict("barrier-count-too-low", `${use}, whose count is 0`);
    const past = this.order.pastOf(wave);
    if (setUps.some((setUp) => past.has(setUp))) return undefined;
    const message = `${use}, and no barrier orders that after wave ${setUps[0].wave.index} has set it up`;
    return verdict("barrier-not-set-up", message, INIT_FIX);
  }

  private leave(stamp: Stamp): Verdict | undefined {
    const { wave } = stamp;
    const barrier = wave.namedPhase?.barrier;
    if (!barrier) return notJoined("leaves");
    if (barrier.id === BarrierId.null) return undefined;
    const fault = this.missingSetUp(stamp, barrier, "leaves");
    const phase = this.dealings.of(wave).signalled.get(barrier);
    if (fault || !phase) return fault;
    const passes = this.passes.get(phase);
    if (!passes) append(this.earlyLeaves, barrier, stamp);
    const past = this.order.pastOf(wave);
    return !passes || passes.some((pass) => past.has(pass)) ? undefined : earlyLeave(barrier);
  }
}

function append<Key extends object>(lists: WeakMap<Key, Stamp[]>, key: Key, stamp: Stamp): void {
  lists.set(key, [...(lists.get(key) ?? []), stamp]);
}

const notJoined = (verb: string): Verdict =>
  verdict(
    "barrier-not-joined",
    `the wave ${verb} a named barrier, and is a member of none`,
    "run s_barrier_join first",
  );

const earlyLeave = ({ id }: CountedBarrier): Verdict =>
  verdict(
    "left-before-completion",
    `the wave leaves barrier ${id} while its own signal may still count, so the barrier may complete without another wave`,
    "wait at the barrier before leaving it",
  );

function secondSignalOfGroup({ group }: Wave): Verdict | undefined {
  const first = group.cluster?.phase.arrivals.find((other) => other.group === group);
  if (!first) return undefined;
  const message = `wave ${first.index} has already signalled the cluster's barrier for this work-group`;
  return verdict("cluster-signalled-twice", message, "let only one wave of each group signal it");
}
