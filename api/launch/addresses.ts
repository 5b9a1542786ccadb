import {
  addressOfRegion,
  highWord,
  MOST_REGIONS,
  type Placement,
  RESERVED_REGIONS,
  type RegionKind,
  regionIndexNear,
} from "../../emulator/memory/address-space.js";
import { hex } from "../../isa/code-object/byte-reader.js";
import { checkedValue, ELEMENT_TYPES } from "../elements/types.js";
import type { Place } from "../json/place.js";
import type { BufferEntry } from "./schema.js";

/** The addresses that a launch file gives. Each must be one that a device hands out for memory of that size. */
export class Addresses {
  /** Names, by the index of the region. */
  private readonly owners = new Map<number, string>();

  /** A buffer may also stand for the image of another code object, into whose globals the launch points. */
  ofBuffer(name: string, given: BufferEntry["address"], size: number, place: Place): Placement | undefined {
    return given === undefined ? undefined : this.claim(name, given, ["buffer", "image"], size, place);
  }

  ofCode(given: BufferEntry["address"], place: Place): Placement | undefined {
    return given === undefined ? undefined : this.claim("the code object", given, ["image"], 0, place);
  }

  private claim(
    name: string,
    given: NonNullable<BufferEntry["address"]>,
    kinds: readonly RegionKind[],
    size: number,
    place: Place,
  ): Placement {
    const address = Number(place.blame(() => checkedValue(given, ELEMENT_TYPES.u64)));
    const index = regionIndexNear(address | 0, highWord(address));
    if (index === undefined || index < RESERVED_REGIONS) {
      const [first, second, last] = [RESERVED_REGIONS, RESERVED_REGIONS + 1, MOST_REGIONS - 1].map((one) =>
        hex(addressOfRegion(one, kinds[0], size)),
      );
      throw place.error(`${name} cannot lie there; it can lie at ${first}, ${second} and so on, up to ${last}`);
    }
    const kind = kinds.find((one) => addressOfRegion(index, one, size) === address);
    if (!kind) {
      const nearest = hex(addressOfRegion(index, kinds[0], size));
      throw place.error(`${name} cannot lie there; the nearest address that it can have is ${nearest}`);
    }
    const owner = this.owners.get(index);
    if (owner !== undefined) throw place.error(`${owner} lies there already`);
    this.owners.set(index, name);
    return { index, kind };
  }
}
