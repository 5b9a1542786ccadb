import type { Context } from "../../context.js";
import { check } from "../../status.js";
import { type Definitions, hipFunction, int, pointer, size } from "../define.js";

const Found = { yes: 0, no: 1 } as const;
/** The flag that asks for the functions whose default stream is the thread's own. */
const PER_THREAD_STREAM = 2;
/** As 100 times the major version, plus the minor. */
const FIRST_WITH_R0600 = 600;
const CHANGED_IN_R0600 = ["hipGetDeviceProperties", "hipChooseDevice"];

function find(
  { runtime: { process }, memory, call }: Context,
  symbol: number,
  result: number,
  version: number,
  flags: number,
  foundResult: number,
): void {
  const asked = memory.string(symbol);
  check(asked !== "" && result !== 0 && flags <= PER_THREAD_STREAM);
  const name = version >= FIRST_WITH_R0600 && CHANGED_IN_R0600.includes(asked) ? `${asked}R0600` : asked;
  const isPerThread = flags === PER_THREAD_STREAM || (flags === 0 && call.name.endsWith("_spt"));
  const address = (isPerThread ? process.addressOf(`${name}_spt`) : undefined) ?? process.addressOf(name);
  memory.setLong(result, address ?? 0);
  if (foundResult) memory.setInt(foundResult, address ? Found.yes : Found.no);
  check(address);
}

export const ENTRY_POINTS: Definitions = {
  hipGetProcAddress: hipFunction([pointer, pointer, int, size, pointer], find),
  hipGetDriverEntryPoint: hipFunction([pointer, pointer, size, pointer], (context, symbol, result, flags, found) =>
    find(context, symbol, result, 100 * context.runtime.process.hipVersion, flags, found),
  ),
};
