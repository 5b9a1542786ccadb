// Programs are never changed in place. Each of these gives a new one.
import type { Block, Program, Routine, Statement } from "./program.js";

export const mapRoutines = (program: Program, change: (routine: Routine) => Routine): Program => ({
  ...program,
  routines: program.routines.map(change),
});

export const mapBlocks = (program: Program, change: (block: Block) => Block): Program =>
  mapRoutines(program, (routine) => ({ ...routine, blocks: routine.blocks.map(change) }));

export const mapStatements = (program: Program, change: (statement: Statement) => Statement | Statement[]): Program =>
  mapBlocks(program, (block) => ({ ...block, statements: block.statements.flatMap(change) }));

export const replaceRoutine = (program: Program, old: Routine, parts: Partial<Routine>): Program =>
  mapRoutines(program, (routine) => (routine === old ? { ...old, ...parts } : routine));

export const replaceBlock = (program: Program, old: Block, parts: Partial<Block>): Program =>
  mapBlocks(program, (block) => (block === old ? { ...old, ...parts } : block));

export const replaceStatement = (program: Program, old: Statement, parts: Partial<Statement>): Program =>
  mapStatements(program, (statement) => (statement === old ? { ...old, ...parts } : statement));
