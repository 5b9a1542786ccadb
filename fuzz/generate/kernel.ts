// The output holds the totals, then a window for each work-item, and then each work-item's variables as they end.
import { alignUp } from "../../isa/code-object/byte-reader.js";
import { BARRIER } from "../operations/atomics.js";
import { WORK_ITEM_ID } from "../operations/calls.js";
import { ADDRSPACECAST, ZEXT } from "../operations/conversions.js";
import { ADD, MUL, UREM } from "../operations/integer.js";
import { OFFSET, store } from "../operations/memory.js";
import { OBJECT_ALIGNMENT } from "../oracle/memory.js";
import {
  type Argument,
  LDS_NAME,
  type Operand,
  type Program,
  type Routine,
  type Terminator,
  type Variable,
  variable,
  word,
} from "../program/program.js";
import { bytesOf, CONSTANT, GLOBAL, I32, I64, isStorable, LDS, pointer } from "../program/types.js";
import type { Random } from "../random.js";
import { Body, WINDOW_BYTES } from "./body.js";
import { someBits } from "./constants.js";
import { writeRegion } from "./control.js";
import { writeFunctions } from "./functions.js";
import {
  addStackWindow,
  asFlat,
  fillWindow,
  INPUT_BYTES,
  naturalAlignment,
  readInput,
  readWindow,
  TOTALS_BYTES,
} from "./memory.js";
import { INPUT_NAME } from "./statements.js";
import { chooseStyle } from "./style.js";

export const KERNEL_NAME = "k";

// biome-ignore format: a table
const GROUP_SIZES: readonly (readonly [weight: number, size: number])[] = [
  [3, 8], [3, 24], [2, 40], [1, 64], [1, 72], [1, 128],
];
const SCALAR_ARGUMENTS = [I32, I32, I32, I64];

function inputBytes(random: Random): Uint8Array {
  const words = Uint32Array.from({ length: INPUT_BYTES / 4 }, () =>
    random.chance(0.3) ? Number(someBits(random, 32)) : random.word(),
  );
  return new Uint8Array(words.buffer);
}

class KernelWriter {
  private readonly output = variable(pointer(GLOBAL), "out");
  private readonly input = variable(pointer(GLOBAL), INPUT_NAME);
  private readonly id = variable(I32, "id");
  private readonly scalars = SCALAR_ARGUMENTS.map((type) => variable(type));
  /** The windows that others can reach, each with where its row of windows starts. */
  private readonly shared = new Map<Variable, Operand>();
  private readonly groupSize: number;

  constructor(private readonly body: Body) {
    this.groupSize = body.random.weighted(GROUP_SIZES);
  }

  write(): Program {
    const { body, groupSize, scalars } = this;
    const { random, style } = body;
    this.declareVariables();
    this.openWindows();
    const barriers = this.shared.size > 0 && style.has("barriers") ? random.between(1, 2) : 0;
    for (let left = barriers; left > 0; left--) {
      writeRegion(body, Math.ceil(style.blocks / 2));
      this.passWindowsOn();
    }
    writeRegion(body, style.blocks, (): Terminator => ({ kind: "return" }));
    for (const window of body.windows) readWindow(body, window);
    this.storeVariables();
    body.endBlock({ kind: "return" });

    const kernel: Routine = {
      name: KERNEL_NAME,
      convention: "amdgpu_kernel",
      isInternal: false,
      parameters: [this.output, this.input, ...scalars],
      attributes: this.attributes(),
      blocks: body.blocks,
    };
    const values = scalars.map(({ type }): Argument => ({ kind: "value", value: [someBits(random, type.bits)] }));
    const args: Argument[] = [{ kind: "output" }, { kind: "input", bytes: inputBytes(random) }, ...values];
    return { routines: [kernel, ...body.callees], args, groupSize };
  }

  private declareVariables(): void {
    const { body, id, input } = this;
    const { random, style } = body;
    body.execute(WORK_ITEM_ID, [], id);
    body.inputs.push(input);
    if (random.chance(0.3)) body.inputs.push(body.compute(ADDRSPACECAST, pointer(CONSTANT), input));
    body.uniform.push(...this.scalars.map((scalar) => body.declare(scalar)));
    body.varying.push(body.declare(id));
    for (let left = style.variables; left > 0; left--) {
      const isUniform = random.chance(style.uniformShare);
      const scaled = body.apply(MUL, isUniform ? this.scalars[0] : id, word(random.pick([4, 12, 20, 37])));
      const value = readInput(body, random.pick(style.types), body.apply(ADD, scaled, word(random.below(INPUT_BYTES))));
      (isUniform ? body.uniform : body.varying).push(body.declare(value));
    }
  }

  private openWindows(): void {
    const { body, output } = this;
    const { style } = body;
    if (style.has("atomics")) body.totals.push(output);
    const rows: Operand[] = [];
    if (style.has("global")) rows.push(body.apply(OFFSET, output, word(TOTALS_BYTES)));
    if (style.has("lds")) rows.push({ kind: "global", type: pointer(LDS), name: LDS_NAME });
    for (const row of rows) {
      const window = this.windowOf(row, this.id);
      fillWindow(body, window);
      this.shared.set(window, row);
      body.windows.push(window);
    }
    if (style.has("stack")) addStackWindow(body);
    if (style.has("flat") && body.windows.length > 0) body.windows.push(asFlat(body, body.windows[0]));
  }

  private windowOf(row: Operand, owner: Operand): Variable {
    return this.body.apply(OFFSET, row, this.body.apply(MUL, owner, word(WINDOW_BYTES)));
  }

  /** After a barrier, each work-item goes on with what another has left. */
  private passWindowsOn(): void {
    const { body, groupSize } = this;
    body.execute(BARRIER, []);
    const owner = body.apply(UREM, body.apply(ADD, this.id, word(body.random.between(1, groupSize))), word(groupSize));
    for (const [window, row] of this.shared) body.assign(window, this.windowOf(row, owner));
    if (body.style.has("flat")) body.assign(body.windows[body.windows.length - 1], asFlat(body, body.windows[0]));
  }

  private storeVariables(): void {
    const { body } = this;
    const values = body.variables.map((one) => (isStorable(one.type) ? one : body.compute(ZEXT, I32, one)));
    let size = 0;
    const offsets = values.map(({ type }) => {
      const offset = alignUp(size, naturalAlignment(type));
      size = offset + bytesOf(type);
      return offset;
    });
    const start = TOTALS_BYTES + (body.style.has("global") ? this.groupSize * WINDOW_BYTES : 0);
    const record = body.apply(OFFSET, this.output, body.apply(MUL, this.id, word(alignUp(size, OBJECT_ALIGNMENT))));
    for (const [index, value] of values.entries()) {
      body.execute(store(naturalAlignment(value.type)), [
        body.apply(OFFSET, record, word(start + offsets[index])),
        value,
      ]);
    }
  }

  /** A kernel that calls must leave its callees all the registers that the ABI gives them. */
  private attributes(): string[] {
    const { random, style, callees } = this.body;
    const limits = [`"amdgpu-num-vgpr"="${random.pick([64, 80])}"`, `"amdgpu-num-sgpr"="${random.pick([48, 64])}"`];
    const size = `"amdgpu-flat-work-group-size"="1,${alignUp(this.groupSize, 32)}"`;
    const isLimited = style.has("pressure") && callees.length === 0;
    return [size, ...(isLimited ? limits : [])].filter(() => random.chance(0.5));
  }
}

/** Its behaviour may still be undefined. */
export function draftProgram(random: Random): Program {
  const style = chooseStyle(random);
  return new KernelWriter(new Body(KERNEL_NAME, random, style, writeFunctions(random, style))).write();
}
