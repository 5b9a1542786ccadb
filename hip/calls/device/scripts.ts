import type { SourceFrame } from "../../../isa/finding.js";
import type { ThreadState } from "../../context.js";
import type { Block } from "../../memory/blocks.js";
import { type Definitions, hipFunction, pointer, size } from "../define.js";

// wavesan's own functions, by which `cli/exec/python/` launches a kernel on a script's arrays. The device may use an array
// from when it is lent until the launch ends.

const FRAME = /^(\d+) (\S+) (.*)$/gm;

class Loans {
  readonly byThread = new WeakMap<ThreadState, Block[]>();
}

const framesIn = (text: string): SourceFrame[] =>
  [...text.matchAll(FRAME)].map(([, line, name, file]) => ({ function: name, file, line: Number(line) }));

export const SCRIPTS: Definitions = {
  /** The text has a line "NUMBER FUNCTION FILE" for each of the script's calls, innermost first. */
  wavesanBeginLaunch: hipFunction([pointer], ({ runtime, memory, thread }, stack) => {
    thread.script = framesIn(memory.string(stack));
    runtime.part(Loans).byThread.set(thread, []);
  }),
  /** Gives the device's address of some bytes of the host. Findings call them by the name. */
  wavesanLend: hipFunction([pointer, pointer, size, pointer], async (context, result, address, bytes, name) => {
    const { runtime, memory, thread } = context;
    const block = await runtime.blocks.register(context, address, bytes, 0, memory.string(name));
    runtime.part(Loans).byThread.get(thread)?.push(block);
    memory.setLong(result, block.region.address);
  }),
  /** Waits for the device. */
  wavesanEndLaunch: hipFunction([], async (context) => {
    const { runtime, thread } = context;
    for (const block of runtime.part(Loans).byThread.get(thread)?.splice(0) ?? [])
      await runtime.blocks.free(context, block);
    thread.script = undefined;
    await runtime.wait(context, runtime.queue.endOfAll);
  }),
};
