// Edits that make the control flow simpler.
import { mapBlocks, replaceBlock } from "../program/edit.js";
import { predecessorsOf, retargeted, targetsOf } from "../program/flow.js";
import type { Block, Program, Terminator } from "../program/program.js";
import type { Edits } from "./edit.js";

const allBlocks = ({ routines }: Program): Block[] => routines.flatMap(({ blocks }) => blocks);

function simplerThan(terminator: Terminator): Terminator[] {
  if (terminator.kind !== "branch" && terminator.kind !== "switch") return [];
  const jumps = [...new Set(targetsOf(terminator))].map((target): Terminator => ({ kind: "jump", target }));
  if (terminator.kind === "branch") return jumps;
  const { cases } = terminator;
  return [...jumps, ...cases.map((dropped) => ({ ...terminator, cases: cases.filter((one) => one !== dropped) }))];
}

export const removeEdges: Edits = ({ program }) =>
  allBlocks(program).flatMap((block) =>
    simplerThan(block.terminator).map((terminator) => () => replaceBlock(program, block, { terminator })),
  );

/** What led to a block that only jumps on leads there at once. Its statements are lost. */
export const bypassBlocks: Edits = ({ program }) =>
  program.routines
    .flatMap(({ blocks }) => blocks.slice(1))
    .flatMap(({ label, terminator }) => {
      if (terminator.kind !== "jump") return [];
      const change = (target: string): string => (target === label ? terminator.target : target);
      return () => mapBlocks(program, (block) => ({ ...block, terminator: retargeted(block.terminator, change) }));
    });

export const mergeBlocks: Edits = ({ program }) =>
  program.routines.flatMap(({ blocks }) =>
    blocks.flatMap((block) => {
      const [before, ...others] = predecessorsOf(blocks, block.label);
      if (before?.terminator.kind !== "jump" || others.length > 0) return [];
      const statements = [...before.statements, ...block.statements];
      return () => replaceBlock(program, before, { statements, terminator: block.terminator });
    }),
  );
