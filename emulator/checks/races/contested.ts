import type { Region } from "../../memory/address-space.js";
import { blocksFor, CONTESTED_SHIFT, type ContestedBlocks, IN_LDS } from "../hints.js";
import type { View } from "../view.js";

/** Those of a region, or of LDS, that an earlier attempt found contested. */
export const blocksOf = (blocks: ContestedBlocks, region: Region | undefined): Uint8Array | undefined =>
  blocks.get(region?.index ?? IN_LDS);

/** Tells whether any of these bytes are newly contested. */
export function noteContested(
  { launch, target }: View,
  region: Region | undefined,
  offset: number,
  bytes: number,
): boolean {
  const known = blocksOf(launch.hints.contested, region);
  let isNew = false;
  for (let block = offset >> CONTESTED_SHIFT; block <= (offset + bytes - 1) >> CONTESTED_SHIFT; block++) {
    if (known?.[block]) continue;
    let found = blocksOf(launch.newlyContested, region);
    if (!found) {
      found = blocksFor(region?.size ?? target.ldsBytes);
      launch.newlyContested.set(region?.index ?? IN_LDS, found);
    }
    found[block] = 1;
    isNew = true;
  }
  return isNew;
}
