import type { NodeType } from "../../graphs/content.js";

// The structs `hip...NodeParams`, and `hipMemsetParams`.

export const KernelNode = {
  groupSize: 0,
  extra: 16,
  function: 24,
  groups: 32,
  pointers: 48,
  dynamicLds: 56,
  bytes: 64,
} as const;
export const SetNode = { address: 0, elementBytes: 8, height: 16, pitch: 24, value: 32, width: 40, bytes: 48 } as const;
export const HostNode = { function: 0, data: 8 } as const;
export const AllocationNode = { pool: 0, size: 104, address: 112, bytes: 120 } as const;
/** `hipGraphNodeParams`. The parameters of a copy have a header of their own. */
export const AnyNode = { type: 0, parameters: 16, copyParameters: 32 } as const;

/** `hipGraphNodeType`. HIP 5.2 numbers from 1, and ends with `eventRecord`. */
export const NODE_TYPES: Readonly<Record<NodeType, number>> = {
  kernel: 0,
  copy: 1,
  set: 2,
  host: 3,
  child: 4,
  empty: 5,
  eventWait: 6,
  eventRecord: 7,
  allocation: 10,
  free: 11,
  streamOperation: 14,
};
