// What a build leaves behind that can be compared.
import type { BufferSpec } from "../../emulator/device/job.js";
import type { CodeSymbol } from "../../isa/code-object/types.js";
import type { Reference } from "../elements/compare.js";
import { ELEMENT_TYPES, type ElementType } from "../elements/types.js";
import { explicitArguments, pointeeTypeNamed } from "../launch/arguments.js";
import { type PlannedBuffer, variablesOf } from "../launch/buffers.js";
import type { PreparedRun } from "../prepare.js";

export const RETURN_VALUE = "return";

export interface Output {
  readonly name: string;
  readonly arg?: number;
  /** Absent if nothing says what it holds. */
  readonly type?: ElementType;
  readonly reference?: Reference;
  readonly toRows?: PlannedBuffer["toRows"];
  /** Set if the launch did not ask for it. It then counts only if some build changes it. */
  readonly isUnasked?: boolean;
  /** Set for a variable that nothing outside its code object can see. */
  readonly isLocal?: boolean;
}

/** A guess makes integers of whatever has no type in the metadata. */
function typeOf({ contents, reference, arg }: PlannedBuffer, { entry }: PreparedRun, isGuess: boolean): Output["type"] {
  const type = reference?.type.kind === "float" ? reference.type : contents.type;
  const declared = arg === undefined ? undefined : explicitArguments(entry.kernel)?.[arg];
  const isMadeUp = isGuess && type === ELEMENT_TYPES.u32 && !pointeeTypeNamed(declared?.typeName);
  return type && !isMadeUp && contents.size % type.size === 0 ? type : undefined;
}

/** The writable variables that the launch does not name. */
function ownVariables({ job: { code, buffers } }: PreparedRun): CodeSymbol[] {
  const taken = new Set(buffers.map(({ symbol }) => symbol));
  const isWritable = ({ address, size }: CodeSymbol): boolean =>
    code.segments.some((one) => one.writable && address >= one.address && address + size <= one.address + one.size);
  return variablesOf(code).filter((variable) => {
    const isNew = !taken.has(variable.name);
    taken.add(variable.name);
    return isNew && variable.size > 0 && isWritable(variable);
  });
}

/** `variables` are to be added to the job's buffers. */
export function outputsOf(prepared: PreparedRun, isGuess: boolean): { outputs: Output[]; variables: BufferSpec[] } {
  const { transfer, job } = prepared;
  const exported = new Set(job.dispatches.flatMap(({ shader }) => [...(shader?.exports?.values() ?? [])]));
  const buffers = transfer.planned
    .filter(({ isFreed }) => !isFreed)
    .map((buffer): Output => {
      const { name, arg, reference, toRows } = buffer;
      const isUnasked = isGuess && exported.has(name);
      return { name, arg, reference, toRows, isUnasked, type: typeOf(buffer, prepared, isGuess) };
    });
  const own = ownVariables(prepared);
  // A linker makes a hidden symbol local, but the compiler had to keep its stores.
  const ofVariables = own.map(
    ({ name, isLocal, visibility }): Output => ({ name: `@${name}`, isUnasked: true, isLocal: isLocal && !visibility }),
  );
  return {
    outputs: [...buffers, ...ofVariables],
    variables: own.map(({ name, size }) => ({ name: `@${name}`, symbol: name, size, isOwnVariable: true })),
  };
}
