import type { Dispatch } from "../emulator/state/dispatch.js";
import type { CodeObject } from "../isa/code-object/types.js";
import type { JsonDocument } from "./json/document.js";
import { DEFAULT_DYNAMIC_STACK } from "./launch/plan.js";
import type { Launch } from "./launch/schema.js";

/** LLVM gathers the constructors of device globals in this kernel, which the runtime launches when it loads the code. */
const INITIALIZER = "amdgcn.device.init";

/** Puts the constructors first, unless the launch runs them itself. */
export function withConstructors(
  dispatches: readonly Dispatch[],
  code: CodeObject,
  { value: launch, place }: JsonDocument<Launch>,
): readonly Dispatch[] {
  const kernel = code.kernels.find(({ name }) => name === INITIALIZER);
  if (!kernel || dispatches.some((dispatch) => dispatch.kernel.name === INITIALIZER)) return dispatches;
  if (Object.values(launch.globals ?? {}).some(({ buffer }) => buffer !== undefined)) {
    throw place
      .at("globals")
      .error(`constructors may overwrite these values; to accept that, run ${INITIALIZER} first in "launches"`);
  }
  const first: Dispatch = {
    kernel,
    groups: [1, 1, 1],
    groupSize: [1, 1, 1],
    dynamicLds: 0,
    dynamicStack: DEFAULT_DYNAMIC_STACK,
    argumentBytes: () => new Uint8Array(),
  };
  return [first, ...dispatches];
}
