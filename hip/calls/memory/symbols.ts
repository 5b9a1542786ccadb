import { verdict } from "../../../isa/rules/kinds.js";
import { type Context, originOf } from "../../context.js";
import { check, fail } from "../../status.js";
import { type Definitions, hipFunction, int, planned, pointer, size } from "../define.js";
import { linearCopy } from "./copies.js";
import { CopyKind } from "./enums.js";
import { inNullStream, inStream } from "./submission.js";

/** The address of some bytes of a variable. Its neighbours share its block, so its own bounds are checked here. */
async function addressIn(context: Context, symbol: number, offset: number, bytes: number): Promise<number> {
  const { registry, reporter } = context.runtime;
  const variable = await registry.globalAt(context, symbol);
  if (offset + bytes <= variable.size) return variable.address + offset;
  const message = `${context.call.name} copies ${bytes} bytes at offset ${offset} of a variable that has ${variable.size} bytes`;
  await reporter.ofHost(verdict("copy-outside-block", message), originOf(context), context);
  return fail("invalidValue");
}

function checkDirection(kind: number, backwards: number): void {
  check(kind !== CopyKind.hostToHost && kind !== backwards, "invalidMemcpyDirection");
}

export const COPY_TO_SYMBOL = planned(
  [pointer, pointer, size, size, int],
  async (context, symbol, from, bytes, offset, kind) => {
    checkDirection(kind, CopyKind.deviceToHost);
    return linearCopy(context, await addressIn(context, symbol, offset, bytes), from, bytes, kind);
  },
);

export const COPY_FROM_SYMBOL = planned(
  [pointer, pointer, size, size, int],
  async (context, to, symbol, bytes, offset, kind) => {
    checkDirection(kind, CopyKind.hostToDevice);
    return linearCopy(context, to, await addressIn(context, symbol, offset, bytes), bytes, kind);
  },
);

export const SYMBOLS: Definitions = {
  hipGetSymbolAddress: hipFunction([pointer, pointer], async (context, result, symbol) =>
    context.memory.setLong(result, (await context.runtime.registry.globalAt(context, symbol)).address),
  ),
  hipGetSymbolSize: hipFunction([pointer, pointer], async (context, result, symbol) =>
    context.memory.setLong(result, (await context.runtime.registry.globalAt(context, symbol)).size),
  ),
  hipMemcpyToSymbol: inNullStream(COPY_TO_SYMBOL),
  hipMemcpyToSymbolAsync: inStream(COPY_TO_SYMBOL),
  hipMemcpyFromSymbol: inNullStream(COPY_FROM_SYMBOL),
  hipMemcpyFromSymbolAsync: inStream(COPY_FROM_SYMBOL),
};
