import type { MachineInstruction } from "./instruction.js";
import type { Block } from "./module.js";

/** For each block, the indices of the blocks that lead to it. */
export function predecessorsOf(blocks: readonly Block[]): number[][] {
  const predecessors = blocks.map((): number[] => []);
  blocks.forEach(({ successors }, index) => {
    for (let at = 0; at < successors.length; at++) predecessors[successors[at]].push(index);
  });
  return predecessors;
}

/** The instructions that have a `flow`, in layout order. */
export function jumpsIn(blocks: readonly Block[]): MachineInstruction[] {
  const jumps: MachineInstruction[] = [];
  for (let block = 0; block < blocks.length; block++) {
    const { instructions } = blocks[block];
    for (let index = 0, count = instructions.length; index < count; index++) {
      if (instructions[index].flow !== undefined) jumps.push(instructions[index]);
    }
  }
  return jumps;
}

/** The indices of the blocks that the entry reaches, each before its successors except along the back edges of loops. */
export function reversePostOrder(blocks: readonly Block[]): number[] {
  if (blocks.length === 0) return [];
  const order: number[] = [];
  const isSeen = new Uint8Array(blocks.length).fill(1, 0, 1);
  const path = [{ index: 0, visited: 0 }];
  while (path.length > 0) {
    const top = path[path.length - 1];
    const successor = blocks[top.index].successors.at(-++top.visited);
    if (successor === undefined) {
      order.push(top.index);
      path.pop();
    } else if (!isSeen[successor]) {
      isSeen[successor] = 1;
      path.push({ index: successor, visited: 0 });
    }
  }
  return order.reverse();
}
