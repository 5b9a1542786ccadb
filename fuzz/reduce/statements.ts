// Edits that take out or simplify statements.
import { ARGUMENT_BITS } from "../launch.js";
import { WORK_ITEM_ID } from "../operations/calls.js";
import { COPY } from "../operations/moves.js";
import { mapStatements, replaceRoutine, replaceStatement } from "../program/edit.js";
import { constant, type Operand, type Program, type Statement, statementsOf, variable } from "../program/program.js";
import { I1, type Type, totalBits } from "../program/types.js";
import type { Edits } from "./edit.js";

const allStatements = ({ routines }: Program): Statement[] => routines.flatMap(statementsOf);

const asCopyOf = (program: Program, statement: Statement, source: Operand): Program =>
  replaceStatement(program, statement, { operation: COPY, operands: [source], flags: [] });

/** Halves first, then quarters, and at last one at a time. */
function runsOf<Item>(items: readonly Item[]): Item[][] {
  const runs: Item[][] = [];
  for (let length = Math.ceil(items.length / 2); length > 0; length >>= 1) {
    for (let start = 0; start < items.length; start += length) runs.push(items.slice(start, start + length));
  }
  return runs;
}

/** Effects, and assignments to variables. What fed only them goes with them. */
export const removeStatements: Edits = ({ program }) => {
  const roots = allStatements(program).filter(({ operation }) => operation.hasEffects || operation === COPY);
  return runsOf(roots).map((run) => () => mapStatements(program, (one) => (run.includes(one) ? [] : one)));
};

/** Last first, since those have the most behind them. */
const computations = (program: Program): Statement[] =>
  allStatements(program)
    .filter(({ result, operation }) => result && operation !== COPY)
    .reverse();

export const useAnOperand: Edits = ({ program }) =>
  computations(program).flatMap((statement) =>
    statement.operands
      .filter(({ type }) => type === statement.result?.type)
      .map((operand) => () => asCopyOf(program, statement, operand)),
  );

export const useAConstant: Edits = ({ program, evaluation }) =>
  computations(program).flatMap((statement) => {
    const type = statement.result?.type;
    if (!type || type.kind === "pointer") return [];
    const value = evaluation.results.get(statement) ?? constant(type, 0).value;
    return [() => asCopyOf(program, statement, { kind: "constant", type, value })];
  });

const LONG_ARGUMENT_BITS = [128, 256, 512];
const canBeArgument = (type: Type): boolean =>
  type === I1 ||
  (type.kind !== "pointer" &&
    ARGUMENT_BITS.includes(type.bits) &&
    [...ARGUMENT_BITS, ...LONG_ARGUMENT_BITS].includes(totalBits(type)));

/** The compiler cannot fold an argument, as it can a constant. */
export const useAnArgument: Edits = ({ program, evaluation }) =>
  statementsOf(program.routines[0])
    .reverse()
    .flatMap((statement) => {
      const type = statement.result?.type;
      if (!type || !canBeArgument(type) || statement.operation === COPY) return [];
      const value = evaluation.results.get(statement) ?? constant(type, 0).value;
      return () => {
        const parameter = variable(type);
        const edited = asCopyOf(program, statement, parameter);
        const [kernel] = edited.routines;
        const parameters = [...kernel.parameters, parameter];
        return { ...replaceRoutine(edited, kernel, { parameters }), args: [...program.args, { kind: "value", value }] };
      };
    });

const MOST_EARLIER_VALUES = 4;

/** The work-item's number, and the latest values of the same type. Either keeps a value divergent. */
export const useAnEarlierValue: Edits = ({ program }) =>
  program.routines.flatMap((routine) => {
    const statements = statementsOf(routine);
    return statements.flatMap((statement, index) => {
      if (!statement.result || statement.operation === COPY) return [];
      const earlier = statements.slice(0, index).filter(({ result }) => result?.type === statement.result?.type);
      const ids = earlier.filter(({ operation }) => operation === WORK_ITEM_ID);
      const sources = new Set([...ids, ...earlier.slice(-MOST_EARLIER_VALUES)].flatMap(({ result }) => result ?? []));
      return [...sources].map((source) => () => asCopyOf(program, statement, source));
    });
  });

export const dropFlags: Edits = ({ program }) => {
  const flagged = allStatements(program).filter(({ flags }) => flags.length > 0);
  return runsOf(flagged).map(
    (run) => () => mapStatements(program, (one) => (run.includes(one) ? { ...one, flags: [] } : one)),
  );
};

/** Among them are the strides that make the output smaller. */
const PLAIN_NUMBERS = [1n, 4n, 16n];

export const simplifyConstants: Edits = ({ program }) =>
  allStatements(program).flatMap((statement) =>
    statement.operands.flatMap((operand, index) => {
      if (operand.kind !== "constant" || operand.type.kind !== "integer") return [];
      return PLAIN_NUMBERS.filter((number) => operand.value.some((element) => element > number)).map((number) => () => {
        const operands = statement.operands.with(index, constant(operand.type, number));
        return replaceStatement(program, statement, { operands });
      });
    }),
  );
