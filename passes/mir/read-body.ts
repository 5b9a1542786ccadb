import { badInput, WavesanError } from "../../isa/errors.js";
import type { RegisterRange } from "../../isa/registers.js";
import { fallsThrough, type MachineInstruction } from "../ir/instruction.js";
import type { Block } from "../ir/module.js";
import { splitAtCommas, withoutComment } from "../llvm-ir/text.js";
import { located } from "../located.js";
import type { MirBuilder } from "./builder.js";
import { inlinedLines } from "./inline-assembly.js";
import { parseInstruction } from "./parse-instruction.js";
import { registerNamed } from "./registers.js";

interface OpenBlock {
  readonly label: string;
  readonly line: number;
  readonly heading: string[];
  readonly instructions: MachineInstruction[];
  readonly liveIns: RegisterRange[];
  /** Absent if the block leaves them to be inferred. */
  successors?: string[];
}

const BLOCK_HEADING = /^bb\.(\d+).*:$/;

/** A lane mask after the name is dropped, which only makes more of the register live. */
function parseLiveIn(text: string): RegisterRange {
  const range = registerNamed(text.slice(1).split(":")[0]);
  if (!range) throw badInput(`there is no register ${text}`);
  return range;
}

class BodyReader {
  readonly blocks: OpenBlock[] = [];
  private isInBundle = false;

  constructor(
    private readonly builder: MirBuilder,
    private readonly file: string,
  ) {}

  readLine(text: string, line: number): void {
    const heading = BLOCK_HEADING.exec(text);
    const block = this.blocks.at(-1);
    if (heading) {
      this.blocks.push({ label: `bb.${Number(heading[1])}`, line, heading: [text], instructions: [], liveIns: [] });
    } else if (!block) {
      throw badInput("expected a block, such as bb.0:");
    } else if (text.startsWith("successors:")) {
      block.heading.push(text);
      block.successors = [...text.matchAll(/%bb\.(\d+)/g)].map(([, number]) => `bb.${Number(number)}`);
    } else if (text.startsWith("liveins:")) {
      block.liveIns.push(...splitAtCommas(text.slice("liveins:".length)).map(parseLiveIn));
    } else if (text === "}") {
      this.isInBundle = false;
    } else {
      this.readInstruction(block, text, line);
    }
  }

  private readInstruction({ instructions }: OpenBlock, text: string, line: number): void {
    const opensBundle = text.endsWith("{");
    const { mir, memory } = parseInstruction(opensBundle ? text.slice(0, -1) : text, this.isInBundle);
    const origin = { file: this.file, line };
    let instruction = this.builder.fromMir(mir, { memory, ...origin });
    // These come first, so that a wait that one of them needs lands before the INLINEASM too.
    for (const inlined of mir.opcode.startsWith("INLINEASM") ? inlinedLines(mir, this.builder) : []) {
      if (inlined instanceof WavesanError)
        instruction = { ...instruction, unencodable: instruction.unencodable ?? inlined };
      else instructions.push({ ...inlined, ...origin });
    }
    instructions.push(instruction);
    this.isInBundle ||= opensBundle;
  }
}

function link(blocks: readonly OpenBlock[], file: string): Block[] {
  const indices = new Map(blocks.map(({ label }, index) => [label, index]));
  return blocks.map(({ label, line, heading, instructions, liveIns, successors }, index) => {
    const indexOf = (name: string): number => {
      const found = indices.get(name);
      if (found === undefined) throw badInput(`there is no block ${name}`);
      return found;
    };
    return located(`${file}:${line}`, () => {
      if (indexOf(label) !== index) throw badInput(`${label} is defined twice`);
      const targets = instructions.flatMap(({ flow }) => (flow?.kind === "branch" ? indexOf(flow.target) : []));
      const next = index + 1 < blocks.length && instructions.every(fallsThrough) ? [index + 1] : [];
      const all = [...(successors?.map(indexOf) ?? next), ...targets];
      return { label, heading, instructions, liveIns, successors: [...new Set(all)] };
    });
  });
}

export function readBody(lines: readonly string[], firstLine: number, builder: MirBuilder, file: string): Block[] {
  const reader = new BodyReader(builder, file);
  for (const [index, raw] of lines.entries()) {
    const text = withoutComment(raw).trim();
    const line = firstLine + index;
    if (text) located(`${file}:${line}`, () => reader.readLine(text, line));
  }
  return link(reader.blocks, file);
}
