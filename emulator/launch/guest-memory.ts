import { badInput } from "../../isa/errors.js";
import type { AddressOf, Job } from "../job.js";
import { RegionEntry } from "../state/address-space.js";
import type { Heap } from "../state/heap.js";
import { writeKernargs, writePacket } from "./kernarg.js";
import { kernargRegionName, type MemoryPlan, packetRegionName } from "./memory-plan.js";

function placeOf(plan: MemoryPlan, name: string): { address: number; host: number; size: number } {
  const place = plan.buffers.get(name);
  if (!place) throw badInput(`the launch has no buffer named ${name}`);
  return place;
}

export function addressesIn(plan: MemoryPlan): AddressOf {
  return (name) => placeOf(plan, name).address;
}

export function bytesOf(heap: Heap, plan: MemoryPlan, name: string): Uint8Array {
  const { host, size } = placeOf(plan, name);
  return heap.bytes.subarray(host, host + size);
}

/** The index in the heap's words of what translated code knows of a region. */
export const regionEntryOf = (plan: MemoryPlan, region: number): number =>
  plan.regionTable / 4 + 2 * region * RegionEntry.words;

/** Fills a fresh heap with the code object, the buffers and the arguments of every dispatch. */
export function loadGuestMemory(job: Job, plan: MemoryPlan, heap: Heap): void {
  const addressOf = addressesIn(plan);
  const [image] = plan.regions;
  job.code.loadInto(bytesOf(heap, plan, image.name), image.address);
  for (const buffer of job.buffers) buffer.initialize?.(bytesOf(heap, plan, buffer.name), addressOf);
  for (const [index, dispatch] of job.dispatches.entries()) {
    const [kernargs, packet] = [kernargRegionName(index), packetRegionName(index)];
    writeKernargs(bytesOf(heap, plan, kernargs), dispatch, addressOf(packet), addressOf);
    writePacket(bytesOf(heap, plan, packet), dispatch, addressOf(kernargs));
  }
  for (const { index, address, host, size, tracksUnset } of plan.regions) {
    const entry = regionEntryOf(plan, index);
    heap.words[entry + RegionEntry.lowWord] = address;
    heap.words[entry + RegionEntry.size] = tracksUnset ? 0 : size;
    heap.words[entry + RegionEntry.host] = host;
    if (tracksUnset) heap.fill(host + plan.unsetPlane, size, -1);
  }
}
