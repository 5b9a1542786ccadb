// What a job's buffers hold at its end, beside their bytes.
import { Decided } from "./checks/decided-bytes.js";
import type { BufferShadows, BufferSpec, Job } from "./job.js";
import { placeOf } from "./launch/guest-memory.js";
import type { Shadow } from "./launch/region-shadows.js";
import type { Machine } from "./machine.js";

/** Where a buffer's part of a shadow starts in the heap, if there is one. */
function shadowStart({ plan, shadows }: Machine, { name }: BufferSpec, shadow: Shadow): number | undefined {
  const { region, host } = placeOf(plan, name);
  const distance = shadows.find(plan.regions[region], shadow);
  return distance === 0 ? undefined : host + distance;
}

function shadowBytes(machine: Machine, buffer: BufferSpec, shadow: Shadow): Uint8Array | undefined {
  const start = shadowStart(machine, buffer, shadow);
  return start === undefined ? undefined : machine.heap.bytes.subarray(start, start + buffer.size);
}

/** The stores that left unset bits in those of a buffer's bytes that `counts` picks. */
function storersIn(machine: Machine, buffer: BufferSpec, counts: (at: number) => boolean): Set<number> {
  const [unset, storers] = [shadowBytes(machine, buffer, "unset"), shadowStart(machine, buffer, "storer")];
  const addresses = new Set<number>();
  if (!unset || storers === undefined) return addresses;
  const { words } = machine.heap;
  for (let at = 0, last = 0; at < unset.length; at++) {
    const storer = words[(storers + at) >>> 2];
    if (storer === last || storer === 0 || unset[at] === 0 || !counts(at)) continue;
    addresses.add(storer - 1);
    last = storer;
  }
  return addresses;
}

function comparedIn(machine: Machine, buffer: BufferSpec, { dispatches }: Job): (at: number) => boolean {
  const isPartial = dispatches.some(({ onlyGroups }) => onlyGroups);
  const decided = shadowBytes(machine, buffer, "decided");
  return (at) => at < (buffer.comparedBytes ?? 0) && (!isPartial || decided?.[at] === Decided.stored);
}

export function comparesUnsetBits(machine: Machine, job: Job): boolean {
  return job.buffers.some((buffer) => {
    const isCompared = comparedIn(machine, buffer, job);
    const unset = shadowBytes(machine, buffer, "unset")?.subarray(0, buffer.comparedBytes ?? 0);
    return unset?.some((bits, at) => bits !== 0 && isCompared(at));
  });
}

/** The addresses of the stores whose unset bits the caller is going to compare. */
export function comparedUnsetStores(machine: Machine, job: Job): Set<number> {
  return new Set(job.buffers.flatMap((buffer) => [...storersIn(machine, buffer, comparedIn(machine, buffer, job))]));
}

function shadowsOf(machine: Machine, buffer: BufferSpec): BufferShadows {
  const storers = shadowStart(machine, buffer, "storer");
  const decided = shadowBytes(machine, buffer, "decided");
  const stores = [...storersIn(machine, buffer, () => true)].sort((a, b) => a - b);
  return {
    unset: machine.rules.has("uninitialized") ? shadowBytes(machine, buffer, "unset") : undefined,
    unsetStores: stores.map((address) => machine.locator.locate(address)),
    hadUnsetStore: (at) => storers !== undefined && machine.heap.words[(storers + at) >>> 2] !== 0,
    isDecided: (at) => decided?.[at] === Decided.stored,
  };
}

export function finalShadows(machine: Machine, { buffers }: Job): Map<string, BufferShadows> {
  return new Map(buffers.map((buffer) => [buffer.name, shadowsOf(machine, buffer)]));
}
