import type { RegisterRange } from "../../isa/registers.js";
import type { FrameObject } from "../ir/module.js";

export const DWORD = 4;

/** Adds a slot for one register to `objects`, and gives its id. */
export function addSlot(objects: FrameObject[], kind: FrameObject["kind"], saves?: RegisterRange): number {
  const id = objects.reduce((highest, object) => Math.max(highest, object.id), -1) + 1;
  objects.push({ id, kind, size: DWORD, alignment: DWORD, offset: 0, saves });
  return id;
}
