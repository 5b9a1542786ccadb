import type { Context } from "../../context.js";
import { check } from "../../status.js";
import { type Definitions, hipFunction, pointer, size, unsigned } from "../define.js";

async function allocate(
  context: Context,
  kind: "device" | "pinned" | "managed",
  result: number,
  bytes: number,
  flags = 0,
): Promise<void> {
  context.memory.setLong(result, 0);
  if (bytes === 0) return;
  const { region } = await context.runtime.blocks.allocate(context, kind, bytes, flags);
  context.memory.setLong(result, region.address);
}

const free = hipFunction([pointer], async (context, address) => {
  const { blocks } = context.runtime;
  if (address === 0) return;
  const block = await blocks.toFree(context, address);
  check(block.kind !== "registered");
  await blocks.free(context, block);
});

export const ALLOCATIONS: Definitions = {
  hipMalloc: hipFunction([pointer, size], (context, result, bytes) => allocate(context, "device", result, bytes)),
  hipHostMalloc: hipFunction([pointer, size, unsigned], (context, result, bytes, flags) =>
    allocate(context, "pinned", result, bytes, flags),
  ),
  hipMallocManaged: hipFunction([pointer, size, unsigned], (context, result, bytes, flags) =>
    allocate(context, "managed", result, bytes, flags),
  ),
  hipFree: free,
  hipHostFree: free,
  hipHostGetDevicePointer: hipFunction([pointer, pointer], ({ runtime, memory }, result, address) => {
    const place = runtime.blocks.holding(address);
    check(place);
    memory.setLong(result, place.block.region.address + place.offset);
  }),
};
