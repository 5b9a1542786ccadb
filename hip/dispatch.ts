import { unsupported } from "../isa/errors.js";
import { DEFINITIONS } from "./calls/index.js";
import type { Context, ThreadState } from "./context.js";
import { Captures } from "./graphs/captures.js";
import { BadHostAddress, type Call } from "./host.js";
import type { Runtime } from "./runtime.js";
import { HipError, Status } from "./status.js";

/** Before it, `hipGetLastError` gives the status of the last call, even if that succeeded. */
const FIRST_VERSION_THAT_KEEPS_ERRORS = 7;

function statusOf(error: unknown): number {
  if (error instanceof BadHostAddress) return Status.invalidValue;
  if (error instanceof HipError) return Status[error.status];
  throw error;
}

const contextOf = (runtime: Runtime, thread: ThreadState, call: Call): Context => ({
  runtime,
  memory: runtime.memory,
  thread,
  call,
});

/** Gives what a call of a HIP function returns. Whatever it throws ends the run. */
export async function answer(runtime: Runtime, thread: ThreadState, call: Call): Promise<number> {
  const { process, registry, guard } = runtime;
  for (const note of process.takeNotes()) registry.note(note);
  const definition = DEFINITIONS.get(call.name.replace(/_spt$/, ""));
  if (!definition) throw unsupported(`the program calls ${call.name}, which is not implemented`);
  let result: number;
  try {
    const context = contextOf(runtime, thread, call);
    runtime.part(Captures).admit(context);
    const value = await definition.run(context);
    result = definition.givesStatus ? Status.success : (value as number);
  } catch (error) {
    result = statusOf(error);
  }
  const isKept =
    result !== Status.notReady && (result !== Status.success || process.hipVersion < FIRST_VERSION_THAT_KEEPS_ERRORS);
  if (definition.givesStatus && isKept) thread.lastError = result;
  if (definition.givesStatus) thread.lastStatus = result;
  if (runtime.console.holdsAny) await runtime.console.printAwaited(thread.host);
  if (guard.isDue) await guard.update(thread.host);
  return result;
}

/** A thread has touched a page that it may not. Tells whether it can try again. `instruction` is the address of that. */
export function answerFault(
  runtime: Runtime,
  thread: ThreadState,
  instruction: number,
  address: number,
  isWrite: boolean,
): Promise<boolean> {
  const name = `a ${isWrite ? "write" : "read"} by the host`;
  // It stands for a return address, which lies after the first byte of its instruction.
  const call = { name, caller: instruction + 1, words: new DataView(new ArrayBuffer(0)) };
  return runtime.guard.fault(contextOf(runtime, thread, call), address, isWrite);
}
