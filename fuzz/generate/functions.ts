import { WORK_ITEM_ID } from "../operations/calls.js";
import { XOR } from "../operations/integer.js";
import { opaqueScalar } from "../operations/moves.js";
import { type Operand, type Routine, type Terminator, variable } from "../program/program.js";
import { FLAT, GLOBAL, I32, integer, LDS, PRIVATE, pointer, type Type } from "../program/types.js";
import type { Random } from "../random.js";
import { Body } from "./body.js";
import { writeRegion } from "./control.js";
import { convert } from "./convert.js";
import { addStackWindow, readWindow } from "./memory.js";
import { INPUT_NAME } from "./statements.js";
import type { Style } from "./style.js";

type Signature = Pick<Routine, "convention" | "parameters" | "returns">;

/** More than the registers hold, so that some go on the stack. */
const MANY_PARAMETERS = 36;

function windowSpaces(style: Style): number[] {
  const spaces = [style.has("stack") && PRIVATE, style.has("lds") && LDS, style.has("global") && GLOBAL];
  const present = spaces.filter((space) => space !== false);
  return style.has("flat") && present.length > 0 ? [FLAT] : present;
}

function chooseSignature(random: Random, style: Style): Signature {
  const values = Array.from({ length: random.between(1, 4) }, () => random.pick(style.types));
  const padding: Type[] = random.chance(0.15) ? Array(MANY_PARAMETERS).fill(I32) : [];
  const windows = windowSpaces(style).filter(() => random.chance(0.6));
  const parameters = [...padding, ...values, ...windows.map(pointer)].map((type) => variable(type));
  return {
    convention: random.pick(["", "", "fastcc", "coldcc"]),
    parameters: [variable(pointer(GLOBAL), INPUT_NAME), ...parameters],
    returns: random.pick(style.types),
  };
}

/** Depends on the last few variables. */
function returned(body: Body, type: Type): Operand {
  const bits = integer(type.bits, type.length);
  const parts = body.varying.slice(-5).map((one) => convert(body, one, bits));
  const mixed = parts.reduce((all, part) => body.apply(XOR, all, part));
  return body.random.chance(0.3) ? convert(body, body.random.pick(body.varying), type) : convert(body, mixed, type);
}

function writeFunction(name: string, signature: Signature, body: Body): Routine {
  const { random, style } = body;
  const { parameters, returns = I32 } = signature;
  const [input, ...others] = parameters;
  body.inputs.push(input);
  body.windows.push(...others.filter(({ type }) => type.kind === "pointer"));
  body.varying.push(...others.filter(({ type }) => type.kind !== "pointer").slice(-6));
  body.uniform.push(body.compute(opaqueScalar(random.below(1000)), I32));
  if (random.chance(0.3)) body.varying.push(body.compute(WORK_ITEM_ID, I32));
  if (style.has("stack")) addStackWindow(body);
  const leave = (): Terminator => ({ kind: "return", operand: returned(body, returns) });
  writeRegion(body, Math.ceil(style.blocks / 2), leave);
  for (const window of body.windows) readWindow(body, window);
  body.endBlock(leave());
  const attributes = random.chance(0.15) ? ["noinline", '"frame-pointer"="all"'] : ["noinline"];
  return { name, ...signature, isInternal: random.chance(0.5), attributes, blocks: body.blocks };
}

/** Each may call those before it. */
export function writeFunctions(random: Random, style: Style): Routine[] {
  const functions: Routine[] = [];
  for (let left = style.has("calls") ? random.between(1, 3) : 0; left > 0; left--) {
    const last = functions.at(-1);
    const signature = last && random.chance(0.4) ? last : chooseSignature(random, style);
    const { convention, parameters, returns } = signature;
    const name = `f${functions.length + 1}`;
    const own = { convention, returns, parameters: parameters.map((parameter) => ({ ...parameter })) };
    functions.push(writeFunction(name, own, new Body(name, random, style, [...functions])));
  }
  return functions;
}
