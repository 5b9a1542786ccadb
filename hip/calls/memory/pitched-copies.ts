import type { Triple } from "../../../emulator/state/dispatch.js";
import { unsupported } from "../../../isa/errors.js";
import type { Context } from "../../context.js";
import { longAt } from "../../host-memory.js";
import { type Box, boxIn, type Layout, type Shape } from "../../memory/boxes.js";
import { type Copy, copyOf } from "../../memory/copies.js";
import { check } from "../../status.js";
import { type Definitions, int, planned, pointer, size } from "../define.js";
import { checkDevice } from "../device/devices.js";
import { CopyKind, checkCopyKind, isBeforeHip6, memoryTypesOf } from "./enums.js";
import { extentAt, Fields, pitchedPointerAt } from "./structs.js";
import { inNullStream, inStream } from "./submission.js";

/** `hipMemcpy3DParms` and `hipMemcpy3DPeerParms`. Each end is an array, a position and a pitched pointer. */
export const Copy3D = { from: 0, to: 64, extent: 128, kind: 152, bytes: 160 } as const;
const PeerCopy3D = { from: 0, fromDevice: 64, to: 72, toDevice: 136, extent: 144, bytes: 168 } as const;
export const End3D = { array: 0, position: 8, pointer: 32 } as const;
const LARGEST_PITCH = 2 ** 31 - 2;

function refuseArray({ call }: Context): never {
  throw unsupported(`the program calls ${call.name} with an array, and arrays are not implemented`);
}

function boxOfEnd(context: Context, view: DataView, end: number, shape: Shape): Box {
  const layout = pitchedPointerAt(view, end + End3D.pointer);
  const position = extentAt(view, end + End3D.position);
  const hasArray = longAt(view, end + End3D.array) !== 0;
  check(hasArray === (layout.address === 0));
  if (hasArray) refuseArray(context);
  check(layout.pitch >= layout.width, "invalidPitchValue");
  check(layout.pitch <= LARGEST_PITCH && position[0] + shape[0] <= layout.pitch);
  return boxIn(layout, shape, position);
}

function copyIn(context: Context, view: DataView, offsets: typeof Copy3D | typeof PeerCopy3D, kind: number): Copy {
  const shape = extentAt(view, offsets.extent);
  const [from, to] = [offsets.from, offsets.to].map((end) => boxOfEnd(context, view, end, shape));
  checkCopyKind(kind);
  return copyOf(context, to, from, shape, kind);
}

export function copy3D(context: Context, address: number): Copy {
  const view = context.memory.view(address, Copy3D.bytes);
  return copyIn(context, view, Copy3D, view.getInt32(Copy3D.kind, true));
}

function peerCopy3D(context: Context, address: number): Copy {
  const view = context.memory.view(address, PeerCopy3D.bytes);
  for (const offset of [PeerCopy3D.fromDevice, PeerCopy3D.toDevice]) checkDevice(view.getInt32(offset, true));
  return copyIn(context, view, PeerCopy3D, CopyKind.deviceToDevice);
}

/** Takes a memory type, and the three pointers of which it picks one. */
function addressByType(context: Context, fields: Fields): number {
  const types = memoryTypesOf(context);
  const [type, host, device] = [fields.unsigned(), fields.long(), fields.long(), fields.long()];
  if (type === types.array) refuseArray(context);
  check(Object.values(types).includes(type));
  return type === types.host ? host : device;
}

interface DriverEnd {
  readonly position: Triple;
  readonly layout: Layout;
}

const copyBetween = (context: Context, to: DriverEnd, from: DriverEnd, shape: Shape): Copy =>
  copyOf(
    context,
    boxIn(to.layout, shape, to.position),
    boxIn(from.layout, shape, from.position),
    shape,
    CopyKind.default,
  );

/** For a `hip_Memcpy2D`. */
function driverCopy2D(context: Context, address: number): Copy {
  const fields = new Fields(context.memory, address);
  const takeEnd = (): DriverEnd => ({
    position: [fields.long(), fields.long(), 0],
    layout: { address: addressByType(context, fields), pitch: fields.long(), height: 0 },
  });
  const [from, to] = [takeEnd(), takeEnd()];
  return copyBetween(context, to, from, [fields.long(), fields.long(), 1]);
}

/** For a `HIP_MEMCPY3D`. */
export function driverCopy3D(context: Context, address: number): Copy {
  const fields = new Fields(context.memory, address);
  const count = isBeforeHip6(context) ? fields.unsigned : fields.long;
  const takeEnd = (): DriverEnd => {
    const [x, y, z, _levelOfDetail] = [count(), count(), count(), count()];
    return {
      position: [x, y, z],
      layout: { address: addressByType(context, fields), pitch: count(), height: count() },
    };
  };
  const [from, to] = [takeEnd(), takeEnd()];
  return copyBetween(context, to, from, [count(), count(), count()]);
}

const COPY_2D = planned(
  [pointer, size, pointer, size, size, size, int],
  (context, to, toPitch, from, fromPitch, width, height, kind) => {
    const shape: Shape = [width, height, 1];
    const boxAt = (address: number, pitch: number): Box => boxIn({ address, pitch, height }, shape);
    checkCopyKind(kind);
    check(height === 0 || width <= Math.min(toPitch, fromPitch), "invalidPitchValue");
    return copyOf(context, boxAt(to, toPitch), boxAt(from, fromPitch), shape, kind);
  },
);
const COPY_3D = planned([pointer], copy3D);
const PEER_COPY_3D = planned([pointer], peerCopy3D);
const DRIVER_COPY_2D = planned([pointer], driverCopy2D);
const DRIVER_COPY_3D = planned([pointer], driverCopy3D);

export const PITCHED_COPIES: Definitions = {
  hipMemcpy2D: inNullStream(COPY_2D),
  hipMemcpy2DAsync: inStream(COPY_2D),
  hipMemcpyParam2D: inNullStream(DRIVER_COPY_2D),
  hipMemcpyParam2DAsync: inStream(DRIVER_COPY_2D),
  hipDrvMemcpy2DUnaligned: inNullStream(DRIVER_COPY_2D),
  hipMemcpy3D: inNullStream(COPY_3D),
  hipMemcpy3DAsync: inStream(COPY_3D),
  hipMemcpy3DPeer: inNullStream(PEER_COPY_3D),
  hipMemcpy3DPeerAsync: inStream(PEER_COPY_3D),
  hipDrvMemcpy3D: inNullStream(DRIVER_COPY_3D),
  hipDrvMemcpy3DAsync: inStream(DRIVER_COPY_3D),
};
