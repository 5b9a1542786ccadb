import { type Context, originOf } from "../../context.js";
import { isInside, type Place } from "../../memory/blocks.js";
import { type Hint, Hints } from "../../memory/hints.js";
import { check, fail } from "../../status.js";
import { markerOf } from "../../streams/event.js";
import { type Definitions, hipFunction, int, type Parameter, pointer, size, struct, unsigned } from "../define.js";
import { streamOf } from "../streams.js";
import { Attach } from "./allocations.js";
import { DeviceId, LocationType } from "./enums.js";

const usedBy = (device: number): Hint => (device === DeviceId.cpu ? "isUsedByHost" : "isUsedByDevice");

/** By `hipMemoryAdvise`. */
const ADVICE_KINDS: Readonly<Record<number, ((device: number) => [Hint, number]) | undefined>> = {
  1: () => ["isReadMostly", 1],
  2: () => ["isReadMostly", 0],
  3: (device) => ["preferredDevice", device],
  4: () => ["preferredDevice", DeviceId.invalid],
  5: (device) => [usedBy(device), 1],
  6: (device) => [usedBy(device), 0],
  100: () => ["isCoarse", 1],
  101: () => ["isCoarse", 0],
};

const RangeAttribute = { readMostly: 1, preferred: 2, accessedBy: 3, lastPrefetch: 4, coherency: 100 } as const;
const Coherency = { fine: 0, coarse: 1, mixed: 2 } as const;
const NO_SUCH_DEVICE = 1;

/** A `hipMemLocation`, as the id of a device. */
const location: Parameter<number> = (cursor) => {
  const view = struct(8)(cursor);
  const type = view.getInt32(0, true);
  if (type === LocationType.device) return view.getInt32(4, true);
  return type >= LocationType.host && type <= LocationType.hostNumaCurrent ? DeviceId.cpu : NO_SUCH_DEVICE;
};

const checkProcessor = (device: number): void => check(device === 0 || device === DeviceId.cpu, "invalidDevice");

/** Absent for pageable memory. */
function rangeAt({ runtime }: Context, address: number, bytes: number): Place | undefined {
  const place = runtime.blocks.placeOf(address);
  check(address !== 0 && bytes > 0 && (!place || isInside(place, bytes)));
  return place;
}

function advise(context: Context, address: number, bytes: number, advice: number, device: number): void {
  const [hint, value] = ADVICE_KINDS[advice]?.(device) ?? fail("invalidValue");
  if (hint !== "isReadMostly") checkProcessor(device);
  const place = rangeAt(context, address, bytes);
  check(place?.block.kind !== "device");
  if (place) context.runtime.part(Hints).set(place, bytes, hint, value);
}

async function prefetch(
  context: Context,
  address: number,
  bytes: number,
  device: number,
  handle: number,
): Promise<void> {
  const { runtime } = context;
  const stream = streamOf(context, handle);
  const place = rangeAt(context, address, bytes);
  checkProcessor(device);
  check(place || device === DeviceId.cpu, "notSupported");
  if (place) runtime.part(Hints).set(place, bytes, "lastPrefetch", device);
  // It moves nothing, but a blocking stream still waits for the null stream.
  if (!stream.capture) await runtime.queue.submit(context, stream, markerOf(originOf(context)));
}

function valuesOf({ runtime }: Context, attribute: number, place: Place, bytes: number): number[] {
  const common = (hint: Hint): number | undefined => runtime.part(Hints).common(place, bytes, hint);
  switch (attribute) {
    case RangeAttribute.readMostly:
      return [common("isReadMostly") ?? 0];
    case RangeAttribute.preferred:
      return [common("preferredDevice") ?? DeviceId.invalid];
    case RangeAttribute.lastPrefetch:
      return [common("lastPrefetch") ?? DeviceId.invalid];
    case RangeAttribute.accessedBy:
      return [0, DeviceId.cpu].filter((device) => common(usedBy(device)) === 1);
    case RangeAttribute.coherency:
      return [place.block.kind === "device" ? Coherency.coarse : (common("isCoarse") ?? Coherency.mixed)];
    default:
      return fail("invalidValue");
  }
}

function getAttribute(
  context: Context,
  result: number,
  resultBytes: number,
  attribute: number,
  address: number,
  bytes: number,
): void {
  const place = rangeAt(context, address, bytes);
  check(place && (place.block.kind === "managed" || attribute === RangeAttribute.coherency));
  check(attribute === RangeAttribute.accessedBy ? resultBytes > 0 && resultBytes % 4 === 0 : resultBytes === 4);
  const values = valuesOf(context, attribute, place, bytes);
  for (let index = 0; index < resultBytes / 4; index++)
    context.memory.setInt(result + 4 * index, values[index] ?? DeviceId.invalid);
}

export const ADVICE: Definitions = {
  hipMemAdvise: hipFunction([pointer, size, int, int], advise),
  hipMemAdvise_v2: hipFunction([pointer, size, int, location], advise),
  hipMemPrefetchAsync: hipFunction([pointer, size, int, pointer], prefetch),
  hipMemPrefetchAsync_v2: hipFunction(
    [pointer, size, location, unsigned, pointer],
    (context, address, bytes, device, flags, stream) => {
      check(flags === 0);
      return prefetch(context, address, bytes, device, stream);
    },
  ),
  hipMemRangeGetAttribute: hipFunction([pointer, size, int, pointer, size], getAttribute),
  hipMemRangeGetAttributes: hipFunction(
    [pointer, pointer, pointer, size, pointer, size],
    (context, results, sizes, attributes, count, address, bytes) => {
      const { memory } = context;
      check(count > 0);
      for (let index = 0; index < count; index++) {
        const [result, resultBytes] = [results, sizes].map((list) => memory.long(list + 8 * index));
        getAttribute(context, result, resultBytes, memory.int(attributes + 4 * index), address, bytes);
      }
    },
  ),
  // HIP only checks the arguments.
  hipStreamAttachMemAsync: hipFunction([pointer, pointer, size, unsigned], (context, stream, address, bytes, flags) => {
    const { blocks } = context.runtime;
    streamOf(context, stream);
    check(Object.values<number>(Attach).includes(flags) && (flags !== Attach.single || stream !== 0));
    const { block } = blocks.holding(address) ?? fail("invalidValue");
    check(bytes === 0 || bytes === block.region.size || block.kind === "device");
  }),
};
