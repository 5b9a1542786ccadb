// A kernel's waves differ only in their work-item ids. Hand-written code often gives each wave its own part, and many
// addresses and lane masks follow from the id. So lint looks at a doubtful fault as each wave would meet it.

import type { Kernel } from "../../../isa/code-object/types.js";
import { EXEC, isInExec, STACK_POINTER } from "../../../isa/registers.js";
import { CHAIN_DESCRIPTOR_SGPR } from "../../../isa/rules/conventions.js";
import { stackScale, usesBufferScratch } from "../../../isa/rules/stack.js";
import type { Known } from "../../../isa/semantics/evaluate.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import { KnownValues, NOTHING_KNOWN, type Premises } from "../../dataflow/known-values.js";
import { isAlwaysSkipped, skippedIn } from "../../dataflow/skipping.js";
import { isEntryPoint } from "../../ir/module.js";
import { remembered } from "../../remembered.js";
import type { CallGraph } from "../call-graph.js";

const LARGEST_GROUP = 1024;

/** Stands for the last word of the scratch descriptor, so that copies of the descriptor can be told from other buffers. */
export const SCRATCH_MARK = 0x5c7a7c40;
export const DESCRIPTOR_LAST_WORD = 3;

export function valuesGiven(graph: FlowGraph, premises: Premises): KnownValues {
  const executes = (node: Node) =>
    isAlwaysSkipped(graph, node) ? false : skippedIn(graph).has(node) ? undefined : true;
  return new KnownValues(graph, { ...premises, executes });
}

/** The most work-items that a group can have, if it has only one dimension as far as the kernel can tell. */
function widthOf({ descriptor, metadata }: Kernel): number | undefined {
  const [width, height, depth] = metadata?.requiredGroupSize ?? [];
  if (width !== undefined) return height === 1 && depth === 1 ? width : undefined;
  return descriptor.workItemIds === 1 ? (metadata?.maxGroupSize ?? LARGEST_GROUP) : undefined;
}

/** A wave as it starts, with its first `lanes` on. `firstId` is the work-item id of lane 0, where that is known. */
export function launchedWave(lanes: number, firstId: number | undefined, hasScratchDescriptor = false): Known {
  const execWord = (word: number): number => (lanes >= 32 * (word + 1) ? -1 : ~(-1 << Math.max(lanes - 32 * word, 0)));
  return {
    scalar(register) {
      if (isInExec(register)) return execWord(register - EXEC);
      return hasScratchDescriptor && register === DESCRIPTOR_LAST_WORD ? SCRATCH_MARK : undefined;
    },
    vector: (register, lane) =>
      register === 0 && firstId !== undefined && lane !== undefined ? firstId + lane : undefined,
  };
}

/** The waves of the largest group, with at most so many lanes on in each. */
function launchesOf(graph: FlowGraph, kernel: Kernel, lanes: number): KnownValues[] {
  const { waveSize } = kernel;
  const width = widthOf(kernel);
  const hasScratchDescriptor = usesBufferScratch(kernel, graph.mode.target);
  return Array.from({ length: Math.ceil((width ?? waveSize) / waveSize) }, (_, wave) => {
    const present = Math.min(lanes, (width ?? waveSize) - wave * waveSize);
    return valuesGiven(graph, { entry: launchedWave(present, width && wave * waveSize, hasScratchDescriptor) });
  });
}

/** The waves of a kernel's largest group. Of any other function, one wave of which nothing is known. */
export const fullWavesOf = remembered((graph: FlowGraph): readonly KnownValues[] => {
  const { kernel } = graph.fn;
  return kernel && !kernel.shader
    ? launchesOf(graph, kernel, kernel.waveSize)
    : [valuesGiven(graph, { entry: NOTHING_KNOWN })];
});

/** Those, and the last waves of smaller groups, which may have one lane. Together they take the paths that any can. */
export const wavesOf = remembered((graph: FlowGraph): readonly KnownValues[] => {
  const { kernel } = graph.fn;
  const mayBeSmaller = kernel && !kernel.shader && !kernel.metadata?.requiredGroupSize;
  return [...fullWavesOf(graph), ...(mayBeSmaller ? launchesOf(graph, kernel, 1) : [])];
});

/** Where a callee's stack is taken to start, in bytes for each lane: aligned, and far from any constant address. */
export const PROBE_OFFSET = 1 << 22;
/** No spill of SGPRs uses a mask of this many lanes. */
export const PROBE_LANES = 21;

/** A callable function as it runs with some lanes off and a made-up stack pointer, which shows what it does to both. */
function probeOf(graph: FlowGraph, usesBuffer: boolean): KnownValues {
  const wave = launchedWave(PROBE_LANES, undefined, usesBuffer);
  const stackPointer = PROBE_OFFSET * stackScale(usesBuffer, graph.mode.waveSize);
  // A chain function starts a stack of its own, and finds the scratch descriptor elsewhere.
  const given = new Map<number, number | undefined>(
    graph.fn.kind === "chain"
      ? [
          [DESCRIPTOR_LAST_WORD, undefined],
          [CHAIN_DESCRIPTOR_SGPR + DESCRIPTOR_LAST_WORD, wave.scalar(DESCRIPTOR_LAST_WORD)],
        ]
      : [[STACK_POINTER, stackPointer]],
  );
  const scalar = (register: number) => (given.has(register) ? given.get(register) : wave.scalar(register));
  return valuesGiven(graph, { entry: { ...wave, scalar } });
}

const probesIn = remembered((calls: CallGraph) =>
  remembered((graph: FlowGraph) => probeOf(graph, calls.usesBufferScratch(graph))),
);

/** One way in which a function really can run: as the first wave of a group, or as a probe if it is called. */
export const sampleWaveOf = (graph: FlowGraph, calls: CallGraph): KnownValues =>
  isEntryPoint(graph.fn) ? fullWavesOf(graph)[0] : probesIn(calls)(graph);
