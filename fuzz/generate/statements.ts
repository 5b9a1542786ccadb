// What a block is made of. To add a kind of statement, copy a row of `STATEMENTS`.
import { call, clobber } from "../operations/calls.js";
import { ADD, XOR } from "../operations/integer.js";
import { SELECT } from "../operations/moves.js";
import { addressOf, type Operand, type Routine, type Variable, variable } from "../program/program.js";
import { FLAT, GLOBAL, I1, I32 } from "../program/types.js";
import type { Body } from "./body.js";
import { expression, simpleSource } from "./expressions.js";
import * as Memory from "./memory.js";

/** Names tell a caller what a pointer must lead to. */
export const INPUT_NAME = "in";

function assign(body: Body): void {
  const { random } = body;
  const isUniform = random.chance(body.style.uniformShare);
  const target = random.pick(isUniform ? body.uniform : body.varying);
  const value = expression(body, target.type, isUniform);
  // Values that only replace one another soon forget the way that was taken.
  const isMixed = target.type.kind === "integer" && random.chance(0.4);
  body.assign(target, isMixed ? body.apply(random.pick([ADD, XOR]), target, value) : value);
}

function readInput(body: Body): void {
  Memory.keep(body, Memory.readInput(body, body.random.pick(body.style.types), simpleSource(body)(I32)));
}

function argumentFor(body: Body, { type, name }: Variable): Operand | undefined {
  if (type.kind !== "pointer") return expression(body, type, body.random.chance(0.2), body.random.below(2));
  if (name === INPUT_NAME) return body.inputs.find((input) => input.type.space === GLOBAL);
  if (body.windows.length === 0) return undefined;
  if (type.space === FLAT) return Memory.asFlat(body, body.random.pick(body.windows));
  return body.windows.find((window) => window.type === type);
}

const signatureOf = ({ convention, parameters, returns }: Routine): string =>
  [convention, returns?.text, ...parameters.map(({ type }) => type.text)].join();

/** Of two functions with one signature, each lane may choose its own. */
function makeCall(body: Body): void {
  const callee = body.random.pick(body.callees);
  const args = callee.parameters.flatMap((parameter) => argumentFor(body, parameter) ?? []);
  if (args.length < callee.parameters.length) return;
  const twin = body.callees.find((other) => other !== callee && signatureOf(other) === signatureOf(callee));
  const direct = addressOf(callee);
  const target = twin ? body.compute(SELECT, direct.type, simpleSource(body)(I1), direct, addressOf(twin)) : direct;
  const result = callee.returns && variable(callee.returns);
  body.execute(call(callee.convention), [target, ...args], result);
  if (result) Memory.keep(body, result);
}

/** Those that the ABI keeps for the stack and the return address are left out. */
const CLOBBERED = [
  ["v[0:15]"],
  ["v[0:7]", "v[40:47]"],
  ["s[4:19]"],
  ["s[36:51]", "s[52:67]"],
  ["s[4:19]", "s[36:51]", "s[52:67]", "s[68:83]"],
  ["vcc"],
];

interface StatementKind {
  readonly weight: number;
  suits(body: Body): boolean;
  write(body: Body): void;
}

const hasWindows = ({ windows }: Body): boolean => windows.length > 0;

// biome-ignore format: a table
const STATEMENTS: readonly StatementKind[] = [
  { weight: 20, write: assign,                      suits: () => true },
  { weight: 1,  write: readInput,                   suits: () => true },
  { weight: 5,  write: Memory.readWindow,           suits: hasWindows },
  { weight: 5,  write: Memory.writeWindow,          suits: hasWindows },
  { weight: 1,  write: Memory.moveBytes,            suits: hasWindows },
  { weight: 2,  write: Memory.redirectFlatWindow,   suits: (body) => hasWindows(body) && body.style.has("flat") },
  { weight: 3,  write: Memory.allocateWhileRunning, suits: ({ style }) => style.has("dynamicStack") },
  { weight: 4,  write: Memory.atomicInWindow,       suits: (body) => hasWindows(body) && body.style.has("atomics") },
  { weight: 3,  write: Memory.addToTotal,           suits: ({ totals }) => totals.length > 0 },
  { weight: 2,  write: Memory.addFence,             suits: ({ style }) => style.has("atomics") },
  { weight: 6,  write: makeCall,                    suits: ({ callees }) => callees.length > 0 },
  { weight: 3,  write: (body) => body.execute(clobber(body.random.pick(CLOBBERED)), []), suits: ({ style }) => style.has("pressure") },
];

export function writeStatements(body: Body): void {
  const kinds = STATEMENTS.filter(({ suits }) => suits(body));
  for (let left = body.random.between(1, body.style.statements); left > 0; left--) {
    body.random.weighted(kinds.map(({ weight, write }) => [weight, write]))(body);
  }
}
