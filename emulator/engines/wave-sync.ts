import type { WaveSyncAction } from "../../isa/semantics/operation.js";
import { Restart } from "../checks/hints.js";
import type { Hooks } from "../checks/hooks.js";
import type { LaunchView } from "../checks/view.js";
import type { Site } from "../code/site.js";
import { groupCount } from "../state/dispatch.js";
import { CONDITION, SYNC_RESOURCE } from "../state/layout.js";
import type { SyncResource } from "../state/sync-resource.js";
import type { Wave } from "../state/wave.js";

interface Owner {
  readonly launch: LaunchView;
  readonly checks: Hooks;
}

/** The barriers and semaphores of global wave sync (GWS), in one attempt at a launch. */
export class WaveSync {
  private readonly resources = new Map<number, SyncResource>();

  constructor(private readonly machine: Owner) {
    // The runtime sets up the first as a barrier for one wave of each group.
    const { dispatch } = machine.launch;
    if (dispatch.cooperation) this.resourceAt(0).counter = groupCount(dispatch) - 1;
  }

  run(wave: Wave, site: Site, action: WaveSyncAction): void {
    const { launch, checks } = this.machine;
    if (launch.threads > 1) throw new Restart({ oneThread: true });
    const resource = this.resourceAt(wave.scalar(SYNC_RESOURCE));
    const count = wave.scalar(CONDITION) >>> 0;
    if (action !== "take") for (const check of checks.signalResource) check.signalResource(wave, site, resource);
    if (action === "barrier" || action === "take") this.enqueue(wave, site, resource);
    if (action === "init") {
      resource.counter = count;
      return;
    }
    // Nothing comes of a resource that was never set up.
    if (resource.counter === undefined) return;
    if (action === "barrier") {
      const isLast = resource.counter === 0;
      resource.counter = isLast ? count : resource.counter - 1;
      if (isLast) this.release(resource, resource.queue.length);
      return;
    }
    if (action === "raise") resource.counter += count;
    if (action === "release-all") resource.counter += resource.queue.length;
    const released = Math.min(resource.counter, resource.queue.length);
    resource.counter -= released;
    this.release(resource, released);
  }

  private resourceAt(id: number): SyncResource {
    const resource = this.resources.get(id) ?? { id, counter: undefined, queue: [] };
    this.resources.set(id, resource);
    return resource;
  }

  private enqueue(wave: Wave, site: Site, resource: SyncResource): void {
    resource.queue.push(wave);
    wave.status = "at-barrier";
    wave.waitsAt = site.address;
    wave.queuedAt = resource;
  }

  private release(resource: SyncResource, count: number): void {
    for (const wave of resource.queue.splice(0, count)) {
      wave.status = "ready";
      wave.queuedAt = undefined;
      for (const check of this.machine.checks.passResource) check.passResource(wave, resource);
    }
  }
}
