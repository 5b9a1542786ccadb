import type { Context } from "../../context.js";
import { check } from "../../status.js";

export const CopyKind = {
  hostToHost: 0,
  hostToDevice: 1,
  deviceToHost: 2,
  deviceToDevice: 3,
  default: 4,
  deviceToDeviceNoCU: 1024,
} as const;

/** The addresses say which way a copy goes, so any valid kind will do. */
export const checkCopyKind = (kind: number): void =>
  check(Object.values<number>(CopyKind).includes(kind), "invalidMemcpyDirection");

export const DeviceId = { cpu: -1, invalid: -2 } as const;
export const LocationType = { device: 1, host: 2, hostNuma: 3, hostNumaCurrent: 4 } as const;

/** HIP 6 renumbered some enums, and widened some fields. */
export const isBeforeHip6 = ({ runtime }: Context): boolean => runtime.process.hipVersion < 6;

type MemoryTypes = Readonly<Record<"host" | "device" | "managed" | "array" | "unified", number>>;

/** `hipMemoryType`. HIP 5.2 counts managed memory as the host's. */
export const memoryTypesOf = (context: Context): MemoryTypes =>
  isBeforeHip6(context)
    ? { host: 0, device: 1, managed: 0, array: 2, unified: 3 }
    : { host: 1, device: 2, managed: 3, array: 10, unified: 11 };
