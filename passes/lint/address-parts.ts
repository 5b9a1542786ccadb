import { type AddressFault, addressFaultsOf } from "../../isa/rules/addressing.js";
import type { Facts } from "../dataflow/facts.js";
import type { FlowGraph, Node } from "../dataflow/graph.js";
import { isAlwaysSkipped } from "../dataflow/skipping.js";
import { remembered } from "../remembered.js";
import type { CallGraph } from "./call-graph.js";
import { type Check, type Fault, siteOf } from "./fault.js";
import { namesAperture, transferOf, valuesAcrossLanes } from "./stack/addressing.js";
import { canReach } from "./waves/paths.js";
import { sampleWaveOf } from "./waves/waves.js";

const faultsOf = remembered((facts: Facts): readonly AddressFault[] => {
  return addressFaultsOf(facts.instruction, { ...facts.mode, address: 0, loadAddress: 0, assume: () => 0 });
});

function run(graph: FlowGraph, calls: CallGraph): Fault[] {
  const wave = sampleWaveOf(graph, calls);
  function faultAt(node: Node, { verdict, when }: AddressFault): Fault[] {
    const flags = valuesAcrossLanes(wave, node, when);
    if (!flags.some(Boolean) || !canReach(wave, node) || isAlwaysSkipped(graph, node)) return [];
    // Where lanes differ, a smaller group may lack those that stray.
    return [{ ...verdict, at: siteOf(graph, node), related: [], certain: flags.every(Boolean) }];
  }
  const formats = ["scratch", "smem", ...(namesAperture(graph) ? ["flat"] : [])];
  const accesses = graph.accesses.filter(
    ({ facts }) => formats.includes(facts.instruction.format) && transferOf(facts).bytes > 0,
  );
  return accesses.flatMap((node) => faultsOf(node.facts).flatMap((fault) => faultAt(node, fault)));
}

/** An address is split into parts that the hardware does not add up. */
export const ADDRESS_PARTS: Check = { rules: ["stack-overflow", "out-of-bounds"], run };
