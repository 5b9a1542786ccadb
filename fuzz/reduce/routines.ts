// Edits of whole routines, and of the launch.
import { COPY } from "../operations/moves.js";
import { mapStatements, replaceRoutine } from "../program/edit.js";
import { retargeted } from "../program/flow.js";
import {
  type Block,
  type Operand,
  operandOf,
  type Program,
  type Routine,
  type Statement,
  statementsOf,
  type Variable,
} from "../program/program.js";
import type { Edits } from "./edit.js";

const GROUP_SIZES = [1, 2, 4, 8, 16, 33, 65];

export const shrinkGroup: Edits = ({ program }) =>
  GROUP_SIZES.filter((size) => size < program.groupSize).map((groupSize) => () => ({ ...program, groupSize }));

export const dropAttributes: Edits = ({ program }) =>
  program.routines.flatMap((routine) =>
    routine.attributes.map((dropped) => () => {
      return replaceRoutine(program, routine, { attributes: routine.attributes.filter((one) => one !== dropped) });
    }),
  );

const names = (operand: Operand | undefined, { name }: Routine): boolean =>
  operand?.kind === "global" && operand.name === name;
const calls = ({ operation, operands }: Statement, callee: Routine): boolean =>
  operation.name === "call" && names(operands[0], callee);

function isOnlyCalled({ routines }: Program, callee: Routine): boolean {
  const users = routines.flatMap(statementsOf).filter(({ operands }) => operands.some((one) => names(one, callee)));
  return users.every((user) => calls(user, callee));
}

/** A call of a variable that was given one function becomes a call of that function. */
export const callDirectly: Edits = ({ program }) =>
  program.routines.flatMap(statementsOf).flatMap(({ operation, operands: [source], result }) => {
    if (operation !== COPY || !program.routines.some((routine) => names(source, routine))) return [];
    const direct = (one: Statement): Statement => ({
      ...one,
      operands: one.operands.map((operand) => (operand === result ? source : operand)),
    });
    return () => mapStatements(program, direct);
  });

function withoutParameters(program: Program, routine: Routine, dropped: readonly Variable[]): Program {
  const isKept = (_: unknown, index: number): boolean => !dropped.includes(routine.parameters[index]);
  const edited = replaceRoutine(program, routine, { parameters: routine.parameters.filter(isKept) });
  if (routine === program.routines[0]) return { ...edited, args: program.args.filter(isKept) };
  return mapStatements(edited, (statement) => {
    const [callee, ...args] = statement.operands;
    return calls(statement, routine) ? { ...statement, operands: [callee, ...args.filter(isKept)] } : statement;
  });
}

export const dropParameters: Edits = ({ program }) =>
  program.routines
    .filter((routine) => isOnlyCalled(program, routine))
    .flatMap((routine) => {
      const read = statementsOf(routine).flatMap(({ operands }) => operands);
      const tested = routine.blocks.map(({ terminator }) => operandOf(terminator));
      const unused = routine.parameters.filter((one) => !read.includes(one) && !tested.includes(one));
      return [unused, ...unused.map((one) => [one])].map(
        (dropped) => () => withoutParameters(program, routine, dropped),
      );
    });

const copy = (result: Variable, source: Operand): Statement => ({
  operation: COPY,
  operands: [source],
  result,
  flags: [],
});

/** The blocks that take the place of one with a call in it. */
function inlined(block: Block, site: Statement, callee: Routine, suffix: string): Block[] {
  const renamed = (label: string): string => `${label}${suffix}`;
  const [at, after] = [block.statements.indexOf(site), renamed(block.label)];
  const passed = callee.parameters.map((parameter, index) => copy(parameter, site.operands[index + 1]));
  const body = callee.blocks.map(({ label, statements, terminator }): Block => {
    const own = statements.map((statement) => ({ ...statement }));
    if (terminator.kind !== "return")
      return { label: renamed(label), statements: own, terminator: retargeted(terminator, renamed) };
    const returned = site.result && terminator.operand ? [copy(site.result, terminator.operand)] : [];
    return { label: renamed(label), statements: [...own, ...returned], terminator: { kind: "jump", target: after } };
  });
  return [
    {
      ...block,
      statements: [...block.statements.slice(0, at), ...passed],
      terminator: { kind: "jump", target: body[0].label },
    },
    ...body,
    { label: after, statements: block.statements.slice(at + 1), terminator: block.terminator },
  ];
}

export const inlineCalls: Edits = ({ program }) =>
  program.routines.flatMap((caller) =>
    caller.blocks.flatMap((block, index) =>
      block.statements.flatMap((site) => {
        const callee = program.routines.find((routine) => calls(site, routine));
        if (!callee) return [];
        const suffix = `+${block.label}+${callee.name}`;
        return () =>
          replaceRoutine(program, caller, {
            blocks: caller.blocks.toSpliced(index, 1, ...inlined(block, site, callee, suffix)),
          });
      }),
    ),
  );
