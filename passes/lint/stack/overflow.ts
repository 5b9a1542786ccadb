import type { Kernel } from "../../../isa/code-object/types.js";
import { disabledSegment, isOutsideSegment, outsideSegment } from "../../../isa/rules/stack.js";
import type { FlowGraph } from "../../dataflow/graph.js";
import type { CallGraph } from "../call-graph.js";
import { type Check, type Fault, siteOf } from "../fault.js";
import { canReach } from "../waves/paths.js";
import { type PlacedAccess, type Span, stackReachOf } from "./reach.js";

/** A flat null pointer becomes this on the path, never taken, on which an expanded atomic finds it to be private. */
const PRIVATE_NULL = -1;

function disabledFaults(root: FlowGraph, kernel: Kernel, calls: CallGraph): Fault[] {
  const found = disabledSegment(kernel, root.mode.target);
  if (!found) return [];
  for (const graph of calls.reachedFrom(root)) {
    const { accesses, wave } = stackReachOf(calls).frameOf(graph);
    const first = accesses.find(
      ({ node, extent }) => (extent || node.facts.instruction.format === "scratch") && canReach(wave, node),
    );
    if (first) return [{ ...found, at: siteOf(graph, first.node), related: [], certain: true }];
  }
  return [];
}

function outsideFaults(root: FlowGraph, kernel: Kernel, calls: CallGraph): Fault[] {
  const { scratchBytes, usesDynamicStack } = kernel.descriptor;
  // The launch decides how large a dynamic stack is.
  const room = usesDynamicStack ? Number.POSITIVE_INFINITY : scratchBytes;
  const isOutside = ({ start, end }: Span): boolean => start < end && isOutsideSegment(start, end - start, room);
  function faultOf({ graph, node, extent: { lowest, highest, bytes } }: PlacedAccess): Fault {
    const found = outsideSegment(lowest < 0 ? lowest : highest, bytes, scratchBytes, kernel);
    // Where lanes differ, a smaller group may lack those that stray.
    return { ...found, at: siteOf(graph, node), related: [], certain: lowest === highest };
  }
  // One wrong size spoils many accesses, so the kernel gives one finding, and its callees one more.
  const faults: Fault[] = [];
  for (const access of stackReachOf(calls).find(root, 0, isOutside)) {
    if (calls.isCompiled && access.extent.lowest === PRIVATE_NULL) continue;
    if (access.graph !== root) return [...faults, faultOf(access)];
    if (faults.length === 0) faults.push(faultOf(access));
  }
  return faults;
}

function run(graph: FlowGraph, calls: CallGraph): Fault[] {
  const { kernel } = graph.fn;
  // A shader's driver sizes its scratch.
  if (!kernel || kernel.shader) return [];
  if (calls.declarationOf(graph)?.makesUpStackAddresses) return disabledFaults(graph, kernel, calls);
  return [...disabledFaults(graph, kernel, calls), ...outsideFaults(graph, kernel, calls)];
}

export const STACK_OVERFLOW: Check = { rules: ["stack-overflow"], run };
