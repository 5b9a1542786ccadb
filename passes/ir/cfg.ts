import type { Block } from "./module.js";

/** For each block, the indices of the blocks that lead to it. */
export function predecessorsOf(blocks: readonly Block[]): number[][] {
  const predecessors = blocks.map((): number[] => []);
  for (const [index, block] of blocks.entries()) {
    for (const successor of block.successors) predecessors[successor].push(index);
  }
  return predecessors;
}

/** The indices of the blocks that the entry reaches, each before its successors except along the back edges of loops. */
export function reversePostOrder(blocks: readonly Block[]): number[] {
  if (blocks.length === 0) return [];
  const order: number[] = [];
  const seen = new Set([0]);
  const path = [{ index: 0, visited: 0 }];
  while (path.length > 0) {
    const top = path[path.length - 1];
    const successor = blocks[top.index].successors.at(-++top.visited);
    if (successor === undefined) {
      order.push(top.index);
      path.pop();
    } else if (!seen.has(successor)) {
      seen.add(successor);
      path.push({ index: successor, visited: 0 });
    }
  }
  return order.reverse();
}
