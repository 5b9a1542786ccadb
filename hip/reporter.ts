import {
  type Finding,
  type Location,
  type RelatedLocation,
  type SourceFrame,
  UNKNOWN_FUNCTION,
} from "../isa/finding.js";
import type { Verdict } from "../isa/rules/kinds.js";
import type { Context, Origin } from "./context.js";
import { keyInCode, type LaunchIdentity } from "./findings.js";
import { HostGone } from "./host.js";
import type { Runtime } from "./runtime.js";

const DEEPEST_HOST_STACK = 24;

/** Something that the host did, which is the other end of a fault. */
export interface HostEnd {
  readonly role: string;
  readonly origin: Origin;
}

const inScript = (frame: SourceFrame, instruction: string): Location => ({
  function: UNKNOWN_FUNCTION,
  ...frame,
  address: 0,
  instruction,
});

/** A process that has gone has none, and its finding must not be lost for that. */
async function backtrace({ memory, thread }: Context): Promise<number[]> {
  try {
    return await memory.lend(thread.host, new Uint8Array(8 * DEEPEST_HOST_STACK), async (list) =>
      memory.longs(list, Number(BigInt.asIntN(32, await thread.host.call("backtrace", list, DEEPEST_HOST_STACK)))),
    );
  } catch (error) {
    if (error instanceof HostGone) return [];
    throw error;
  }
}

/** Adds to findings what the host knows: where a kernel was launched and a block allocated, and the calls that led there. */
export class Reporter {
  constructor(private readonly runtime: Runtime) {}

  /** For a fault of a call, or of an instruction of the host. `context` is there if its thread is waiting. */
  async ofHost(
    verdict: Verdict,
    origin: Origin,
    context: Context | undefined,
    ends: readonly HostEnd[] = [],
  ): Promise<void> {
    const { findings, options } = this.runtime.session;
    const { rule, kind, message, fix } = verdict;
    if (!options.settings.checks.has(rule)) return;
    const place = this.locate(origin);
    const key = [rule, this.runtime.process.fileAt(origin.caller), place.address, ...ends.map(this.keyOf)].join();
    if (findings.repeat(key, { kind, count: 1 })) return;
    // The C library has no lines, and its caller says more.
    const frames = [place, ...(await this.hostStack(origin, context))];
    const first = Math.max(
      frames.findIndex(({ line }) => line),
      0,
    );
    const at = { ...frames[first], instruction: origin.name };
    const stack = frames.slice(first + 1);
    const related = this.related(message, ends);
    findings.add(key, { rule, kind, message, fix, count: 1, at, related, stack: stack.length > 0 ? stack : undefined });
  }

  /** `object` names the code object. */
  async ofKernel(
    finding: Finding,
    object: string,
    launch: LaunchIdentity & { readonly origin: Origin },
    context: Context | undefined,
    ends: readonly HostEnd[],
  ): Promise<void> {
    const { findings } = this.runtime.session;
    const { origin, kernel, number } = launch;
    const key = keyInCode(finding, object);
    if (findings.repeat(key, finding)) return;
    const related = [...finding.related, ...this.related(finding.message, ends)];
    const stack = [...(finding.stack ?? []), this.locate(origin), ...(await this.hostStack(origin, context))];
    findings.add(key, { ...finding, related, stack, launch: { kernel, number } });
  }

  private readonly keyOf = ({ origin }: HostEnd): number => this.locate(origin).address;

  /** A message names the blocks that it is about. */
  private related(message: string, ends: readonly HostEnd[]): RelatedLocation[] {
    const ofBlocks = this.runtime.blocks
      .namedIn(message)
      .flatMap(({ origin, freedBy }): HostEnd[] => [
        { role: "allocated", origin },
        ...(freedBy ? [{ role: "freed", origin: freedBy }] : []),
      ]);
    return [...ends, ...ofBlocks].map(({ role, origin }) => ({ role, ...this.locate(origin) }));
  }

  /** A return address may belong to the next line already. */
  private locate({ name, caller, script }: Origin): Location {
    if (script?.length) return inScript(script[0], name);
    return { ...this.runtime.process.locate(caller - 1), instruction: name };
  }

  /** The callers of a call's own, as far as `main`. */
  private async hostStack(origin: Origin, context: Context | undefined): Promise<Location[]> {
    if (origin.script?.length) return origin.script.slice(1).map((frame) => inScript(frame, "call"));
    if (!context || context.call.caller !== origin.caller || this.runtime.signal.aborted) return [];
    const addresses = await backtrace(context);
    if (addresses.length === 0) return [];
    const { process } = this.runtime;
    const standIn = process.fileAt(addresses[0]);
    const afterStandIn = addresses.findLastIndex((address) => process.fileAt(address) === standIn) + 1;
    // A launch is made by the compiler's stub, or by the function into which that was inlined.
    const own = addresses.findIndex((address, index) => index >= afterStandIn && this.isSameCall(address, origin));
    const frames: Location[] = [];
    let last = this.locate(origin);
    for (const caller of addresses.slice(Math.max(own, afterStandIn) + 1)) {
      if (last.function === "main") break;
      last = this.locate({ name: "call", caller });
      frames.push(last);
    }
    return frames;
  }

  private isSameCall(address: number, origin: Origin): boolean {
    return this.locate({ name: "", caller: address }).function === this.locate(origin).function;
  }
}
