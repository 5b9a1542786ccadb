import type { LaunchParameters } from "../code/launch-parameters.js";
import { type Region, wholeOf } from "../memory/address-space.js";
import type { Memory } from "../memory/memory.js";
import { DeviceHeap } from "../services/device-heap.js";
import { HEAP, isServed } from "../services/services.js";
import type { AddressOf, Dispatch } from "../state/dispatch.js";
import { GRID_SYNC_ARGUMENT, GRID_SYNC_BYTES, writeGridSync } from "../state/grid-sync.js";
import { kernargSize, PACKET_BYTES, writeHiddenArguments, writePacket } from "./kernarg.js";

/** The regions that a runtime gives to a launch. Each launch has its own, at the same addresses. */
export class RuntimeRegions {
  deviceHeap: DeviceHeap | undefined;
  private readonly kernargIndex: number;
  private readonly packetIndex: number;
  private readonly present: Region[] = [];
  private readonly services = new Map<string, Region>();
  private gridSync: Region | undefined;

  constructor(private readonly memory: Memory) {
    this.kernargIndex = memory.regions.reserveIndex();
    this.packetIndex = memory.regions.reserveIndex();
  }

  write(
    number: number,
    dispatch: Dispatch,
    image: Region,
    addressOf: AddressOf,
  ): Pick<LaunchParameters, "kernargs" | "packet"> {
    const { memory } = this;
    const explicit = dispatch.argumentBytes(addressOf);
    for (const region of this.present.splice(0)) memory.remove(region);
    const kernargs = this.add(
      `the kernel arguments of launch ${number + 1}`,
      kernargSize(dispatch, explicit),
      this.kernargIndex,
    );
    const packet = this.add(`the dispatch packet of launch ${number + 1}`, PACKET_BYTES, this.packetIndex);
    const bytes = memory.bytesOf(wholeOf(kernargs));
    bytes.set(explicit);
    writeHiddenArguments(bytes, dispatch, packet.address, (kind) =>
      kind === GRID_SYNC_ARGUMENT ? this.writeGridSync(dispatch) : this.serviceRegion(kind).address,
    );
    writePacket(memory.bytesOf(wholeOf(packet)), dispatch, kernargs.address, image.address);
    return { kernargs, packet };
  }

  /** Gives its address. It is a buffer, since the barrier's counter orders accesses as any flag does. */
  private writeGridSync(dispatch: Dispatch): number {
    if (!dispatch.cooperation) return 0;
    this.gridSync ??= this.memory.allocate("the state of the grid barrier", "buffer", GRID_SYNC_BYTES);
    const { address } = this.gridSync;
    this.memory.overwrite(wholeOf(this.gridSync), (bytes) => writeGridSync(bytes, dispatch, address));
    return address;
  }

  private add(name: string, size: number, index: number): Region {
    const region = this.memory.allocateAt(index, name, "runtime", size);
    this.present.push(region);
    return region;
  }

  /**
   * Compilers list services such as `printf` and the heap in many kernels that never use them. So each points to an empty
   * region of its name, and only an access to that is served or refused.
   */
  private serviceRegion(kind: string): Region {
    const region = this.services.get(kind) ?? this.memory.allocate(kind, isServed(kind) ? "service" : "refused", 0);
    this.services.set(kind, region);
    // An old code object has no argument for the heap, and still gets blocks of it by hostcall.
    if (kind === HEAP) this.deviceHeap ??= new DeviceHeap(region.address);
    else if (region.kind === "service" && !this.deviceHeap) this.serviceRegion(HEAP);
    return region;
  }
}
