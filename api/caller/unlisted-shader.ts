import { plainName } from "../../isa/code-object/demangle.js";
import { decodeDescriptor } from "../../isa/code-object/descriptor.js";
import {
  DEFAULT_FLOAT_MODE,
  DESCRIPTOR_FIELDS,
  defaultDescriptor,
  FLOAT_MODE,
  writeField,
} from "../../isa/code-object/descriptor-fields.js";
import type { CodeObject, CodeSymbol, Kernel } from "../../isa/code-object/types.js";
import type { WaveSize } from "../../isa/targets.js";
import { withAllRoom } from "../launch/roomy-shader.js";

/** Metadata describes one shader of each stage. Of any other nothing is known, so it gets all that a wave can have. */
export function unlistedShader({ target }: CodeObject, { name, address }: CodeSymbol, waveSize: WaveSize): Kernel {
  const bytes = defaultDescriptor(target);
  writeField(bytes, DESCRIPTOR_FIELDS.wave32, Number(waveSize === 32));
  writeField(bytes, FLOAT_MODE, DEFAULT_FLOAT_MODE);
  const { descriptor } = decodeDescriptor(bytes, target);
  const state = {
    ldsBytes: target.ldsBytes,
    enablesScratch: true,
    groupIds: [false, false, false],
    workItemIds: 0,
  } as const;
  const start = { name, plainName: plainName(name), entry: address, waveSize };
  return withAllRoom({ ...start, descriptor: { ...descriptor, ...state }, shader: { stage: "unknown" } }, target);
}
