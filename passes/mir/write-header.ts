import { Document, visit } from "yaml";
import type { RegisterRange } from "../../isa/registers.js";
import type { Frame, FrameObject, MachineFunction } from "../ir/module.js";
import type { MirFunctionInfo } from "../ir/source.js";
import { frameName } from "./print-instruction.js";
import { mirName } from "./registers.js";

type Mapping = Record<string, unknown>;

function stackEntry(object: FrameObject, originals: unknown): Mapping {
  const id = object.id < 0 ? -1 - object.id : object.id;
  const original = (originals as Mapping[] | undefined)?.find((entry) => entry.id === id);
  const size = object.kind === "variable-sized" ? undefined : object.size;
  const name = object.id < 0 ? undefined : (object.name ?? "");
  const place = { offset: object.offset, size, alignment: object.alignment };
  const saves = object.saves && { "callee-saved-register": mirName(object.saves) };
  return Object.assign(
    { id, name, type: object.kind, ...place },
    original,
    place,
    saves,
    !object.isInLanes && original?.["stack-id"] === "sgpr-spill" && { "stack-id": "default" },
  );
}

function frameKeys(frame: Frame, document: Readonly<Mapping>): Mapping {
  const lowered = frame.isLowered && { stackSize: frame.size, maxAlignment: frame.maxAlignment, maxCallFrameSize: 0 };
  return {
    frameInfo: { ...(document.frameInfo as Mapping), ...lowered },
    fixedStack: frame.objects.filter(({ id }) => id < 0).map((object) => stackEntry(object, document.fixedStack)),
    stack: frame.objects.filter(({ id }) => id >= 0).map((object) => stackEntry(object, document.stack)),
  };
}

function headerOf({ frame }: MachineFunction, info: MirFunctionInfo): Mapping {
  const { document } = info;
  const names = (ranges: readonly RegisterRange[]) => (ranges.length > 0 ? ranges.map(mirName) : undefined);
  const { scavengeFI } = (document.machineFunctionInfo ?? {}) as Mapping;
  const isSameFrame = frame === info.asRead?.frame;
  return {
    ...document,
    ...(!isSameFrame && frameKeys(frame, document)),
    body: undefined,
    machineFunctionInfo: {
      ...(document.machineFunctionInfo as Mapping),
      ...(info.scratchDescriptor && { scratchRSrcReg: mirName(info.scratchDescriptor) }),
      wwmReservedRegs: names(info.wholeWaveRegisters),
      spillPhysVGPRs: names(info.laneRegisters),
      // llc prints a name here that it cannot always read back.
      scavengeFI: isSameFrame && frame.objects.some(({ id }) => frameName(id) === scavengeFI) ? scavengeFI : undefined,
    },
  };
}

/** In LLVM's own style: a list's entries on one line each, and registers in single quotes. */
function printYaml(header: Mapping): string {
  const document = new Document(header, { aliasDuplicateObjects: false });
  visit(document, {
    Map(key, node) {
      node.flow = typeof key === "number" || node.has("reg");
    },
    Scalar(_, node) {
      if (typeof node.value === "string" && !/^[a-z_][\w.-]*$/i.test(node.value)) node.type = "QUOTE_SINGLE";
    },
  });
  return document.toString({ lineWidth: 0, nullStr: "" }).trimEnd();
}

/** A function's YAML document, up to its body. */
export const headerText = (fn: MachineFunction, info: MirFunctionInfo): string => printYaml(headerOf(fn, info));
