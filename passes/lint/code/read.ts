// Reads the functions of a code object into the machine IR.

import { rangeAt } from "../../../isa/code-object/image.js";
import type { CodeObject, CodeSymbol, Kernel } from "../../../isa/code-object/types.js";
import { isInternal } from "../../../isa/rules/call-abi.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";
import type { WaveSize } from "../../../isa/targets.js";
import { blocksOf, FINISHED_FRAME } from "../../assembly/blocks.js";
import { reversePostOrder } from "../../ir/cfg.js";
import { fallsThrough, type MachineInstruction } from "../../ir/instruction.js";
import type { Block, MachineFunction, MachineModule } from "../../ir/module.js";
import type { CachingDecoder } from "./decoder.js";
import { itemsOf } from "./items.js";
import { FunctionNames } from "./names.js";

export interface Skipped {
  readonly name: string;
  readonly reason: string;
}

export interface ReadCode {
  readonly module: MachineModule;
  /** The functions that could not be read, and are not in the module. */
  readonly skipped: readonly Skipped[];
}

function obstacleIn(blocks: readonly Block[]): string | undefined {
  const isObstacle = ({ real }: MachineInstruction): boolean => real === undefined || traitsOf(real).jumpsOpaquely;
  for (const block of reversePostOrder(blocks)) {
    // Data may follow the last instruction of a block.
    const found = blocks[block].instructions.find((each) => isObstacle(each) || !fallsThrough(each));
    if (!found || !isObstacle(found)) continue;
    const what = found.real ? `${found.real.mnemonic}, which is not followed` : "bytes that are no instruction";
    return `it reaches ${what}, at 0x${found.address?.toString(16)}`;
  }
  return undefined;
}

/** `defaultWaveSize` is for functions that are not kernels. */
export function readCode(code: CodeObject, decoder: CachingDecoder, defaultWaveSize: WaveSize): ReadCode {
  const { name, target, targetId, abi } = code;
  const names = new FunctionNames(code);
  const kernels = new Map<number, Kernel>(code.kernels.map((kernel) => [kernel.entry, kernel]));

  function read(symbol: CodeSymbol): MachineFunction | Skipped {
    const kernel = kernels.get(symbol.address);
    const waveSize = kernel?.waveSize ?? defaultWaveSize;
    const section = rangeAt(code.sections, symbol.address);
    const words = section ? decoder.decodeRange(section, symbol.address, symbol.address + symbol.size, waveSize) : [];
    const blocks = blocksOf(itemsOf(words, symbol, names));
    const reason = obstacleIn(blocks);
    if (reason) return { name: symbol.name, reason };
    return {
      name: symbol.name,
      kind: kernel ? (kernel.shader ? "shader" : "kernel") : "callable",
      waveSize,
      isLocal: isInternal(symbol),
      attributes: {},
      blocks,
      frame: FINISHED_FRAME,
      ldsBytes: kernel?.descriptor.ldsBytes ?? 0,
      kernel,
    };
  }

  const functions: MachineFunction[] = [];
  const skipped: Skipped[] = [];
  for (const symbol of names.functions) {
    const result = read(symbol);
    if ("reason" in result) skipped.push(result);
    else functions.push(result);
  }
  return { module: { name, target, targetId, abi, functions }, skipped };
}
