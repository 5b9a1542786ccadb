import type { Dispatch } from "../emulator/state/dispatch.js";
import type { CodeObject } from "../isa/code-object/types.js";
import type { JsonDocument } from "./json/document.js";
import { DEFAULT_DYNAMIC_STACK } from "./launch/plan.js";
import type { Launch } from "./launch/schema.js";

/** LLVM gathers the constructors of device globals in this kernel, which the runtime launches when it loads the code. */
const INITIALIZER = "amdgcn.device.init";

export function constructorsOf(code: CodeObject): Dispatch | undefined {
  const kernel = code.kernels.find(({ name }) => name === INITIALIZER);
  const grid = { groups: [1, 1, 1], groupSize: [1, 1, 1] } as const;
  return (
    kernel && {
      kernel,
      ...grid,
      dynamicLds: 0,
      dynamicStack: DEFAULT_DYNAMIC_STACK,
      argumentBytes: () => new Uint8Array(),
    }
  );
}

/** Puts the constructors first, unless the launch runs them itself, or they have run. */
export function withConstructors(
  dispatches: readonly Dispatch[],
  code: CodeObject,
  { value: launch, place }: JsonDocument<Launch>,
): readonly Dispatch[] {
  const first = launch.loadedAt === undefined ? constructorsOf(code) : undefined;
  if (!first || dispatches.some((dispatch) => dispatch.kernel.name === INITIALIZER)) return dispatches;
  if (Object.values(launch.globals ?? {}).some(({ buffer }) => buffer !== undefined)) {
    throw place
      .at("globals")
      .error(`constructors may overwrite these values; to accept that, run ${INITIALIZER} first in "launches"`);
  }
  return [first, ...dispatches];
}
