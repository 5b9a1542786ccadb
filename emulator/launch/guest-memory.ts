import { badInput } from "../../isa/errors.js";
import type { Rule } from "../../isa/finding.js";
import type { AddressOf, Job } from "../job.js";
import { RegionEntry } from "../state/address-space.js";
import type { Heap } from "../state/heap.js";
import { writeKernargs, writePacket } from "./kernarg.js";
import {
  type BufferPlace,
  followsUnsetBits,
  kernargRegionName,
  type MemoryPlan,
  packetRegionName,
} from "./memory-plan.js";
import { RegionShadows, regionEntryOf } from "./region-shadows.js";

export function placeOf(plan: MemoryPlan, name: string): BufferPlace {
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

/** Fills a fresh heap with the code object, the buffers and the arguments of every dispatch. */
export function loadGuestMemory(job: Job, plan: MemoryPlan, heap: Heap, checks: ReadonlySet<Rule>): void {
  const addressOf = addressesIn(plan);
  const [image] = plan.regions;
  job.code.loadInto(bytesOf(heap, plan, image.name), image.address);
  for (const buffer of job.buffers) buffer.initialize?.(bytesOf(heap, plan, buffer.name), addressOf);
  for (const [index, dispatch] of job.dispatches.entries()) {
    const [kernargs, packet] = [kernargRegionName(index), packetRegionName(index)];
    writeKernargs(bytesOf(heap, plan, kernargs), dispatch, addressOf(packet), addressOf);
    writePacket(bytesOf(heap, plan, packet), dispatch, addressOf(kernargs), image.address);
  }
  const shadows = new RegionShadows(heap, plan);
  for (const region of plan.regions) {
    const { index, address, host, size, startsUnset } = region;
    const entry = regionEntryOf(plan, index);
    heap.words[entry + RegionEntry.lowWord] = address;
    heap.words[entry + RegionEntry.size] = size;
    heap.words[entry + RegionEntry.definedSize] = size;
    heap.words[entry + RegionEntry.host] = host;
    if (startsUnset && followsUnsetBits(checks)) heap.fill(host + shadows.need(region, "unset"), size, -1);
  }
}
