// Which of a program's blocks a launch can be seen to need.
import { POINTER_BYTES } from "../../api/launch/values.js";
import type { LastAttempt } from "../../emulator/device/options.js";
import { type Footprint, stretchesOf, USES } from "../../emulator/memory/ranges.js";
import type { Dispatch } from "../../emulator/state/dispatch.js";
import { alignUp, viewOf } from "../../isa/code-object/byte-reader.js";
import type { Module } from "../code/module.js";
import type { Block } from "../memory/blocks.js";
import type { Runtime } from "../runtime.js";

export interface StartedLaunch {
  readonly runtime: Runtime;
  readonly module: Module;
  readonly number: number;
  readonly dispatch: Dispatch;
}

export type EndedLaunch = StartedLaunch & LastAttempt;

export const touchedStretchesOf = (footprint: Footprint = {}): [start: number, end: number][] =>
  USES.flatMap((use) => [...stretchesOf(footprint[use] ?? [])]);

/** A program's arguments hold addresses already, and name no buffer. */
export const argumentBytesOf = (dispatch: Dispatch): Uint8Array => dispatch.argumentBytes(() => 0);

/** The block, live or freed, that eight bytes were meant for if they are a pointer. */
export function blockPointedTo({ device, blocks }: Runtime, view: DataView, at: number): Block | undefined {
  const region = device.memory.regions.near(view.getInt32(at, true), view.getUint32(at + 4, true));
  return region && blocks.ofRegion(region);
}

function* blocksPointedTo(runtime: Runtime, view: DataView, start: number, end: number): Generator<Block> {
  for (let at = alignUp(start, POINTER_BYTES); at + POINTER_BYTES <= end; at += POINTER_BYTES) {
    const block = blockPointedTo(runtime, view, at);
    if (block) yield block;
  }
}

/** Those that it touched, that its arguments point to, or that its findings name. */
export function blocksUsedBy({ runtime, dispatch, footprints, findings }: EndedLaunch): Set<Block> {
  const { blocks } = runtime;
  const argumentView = viewOf(argumentBytesOf(dispatch));
  return new Set([
    ...[...footprints.keys()].flatMap((region) => blocks.ofRegion(region) ?? []),
    ...blocksPointedTo(runtime, argumentView, 0, argumentView.byteLength),
    ...findings.flatMap(({ message }) => blocks.namedIn(message)),
  ]);
}

/** An access to a freed block leaves no footprint, so those are known by the pointers to them that the launch touched. */
export function freedBlocksBehind(runtime: Runtime, bytes: Uint8Array, footprint: Footprint | undefined): Set<Block> {
  const view = viewOf(bytes);
  const freed = new Set<Block>();
  for (const [start, end] of touchedStretchesOf(footprint))
    for (const block of blocksPointedTo(runtime, view, start, end)) if (block.freedBy) freed.add(block);
  return freed;
}
