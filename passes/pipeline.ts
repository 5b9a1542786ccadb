import { badInput } from "../isa/errors.js";
import { instructionText } from "./assembly/print.js";
import { expandPseudos } from "./expand/index.js";
import type { MachineModule } from "./ir/module.js";
import type { Explanation, Pass, PassContext } from "./ir/pass.js";
import { located } from "./located.js";
import { printInstruction } from "./mir/print-instruction.js";
import { PASSES } from "./registry.js";
import { withoutStandIns, withStandIns } from "./stand-ins/index.js";
import { Toolkit } from "./toolkit.js";
import type { OutputFormat } from "./write.js";

export interface Transformed {
  readonly module: MachineModule;
  readonly explanations: readonly Explanation[];
}

export function contextFor(pass: string, toolkit: Toolkit, explanations: Explanation[] = []): PassContext {
  return {
    assemble: (text, fn) => toolkit.builder(fn.waveSize).fromText(text),
    builder: (fn) => toolkit.builder(fn.waveSize),
    print(instruction) {
      if ("mnemonic" in instruction) return toolkit.isa.print(instruction);
      const text = instruction.isStandIn ? undefined : instructionText(instruction, toolkit.isa);
      return text ?? (instruction.mir ? printInstruction(instruction.mir) : "");
    },
    explain(fn, change, reason, at) {
      explanations.push({ pass, function: fn.name, line: at?.line, change, reason });
    },
  };
}

function loadPass(name: string): Promise<Pass> {
  const load = PASSES.get(name);
  if (!load) throw badInput(`there is no pass "${name}"; these are: ${[...PASSES.keys()].join(", ")}`);
  return load();
}

/** MIR may hold a function with no blocks, which no pass gets to see. */
function runOnBodies(pass: Pass, module: MachineModule, context: PassContext): MachineModule {
  const bodies = module.functions.filter(({ blocks }) => blocks.length > 0);
  if (bodies.length === module.functions.length) return pass.run(module, context);
  const result = pass.run({ ...module, functions: bodies }, context);
  return { ...result, functions: module.functions.map((fn) => result.functions[bodies.indexOf(fn)] ?? fn) };
}

/** Runs the passes in the order given. Pseudos are expanded only on the way to code. */
export async function runPasses(
  input: MachineModule,
  names: readonly string[],
  format: OutputFormat = "assembly",
): Promise<Transformed> {
  const passes = await Promise.all(names.map(loadPass));
  const toolkit = await Toolkit.load(input.target);
  const explanations: Explanation[] = [];
  let module = input;
  for (const [index, pass] of passes.entries()) {
    const run = (ready: MachineModule): MachineModule =>
      located(input.name, () => runOnBodies(pass, ready, contextFor(names[index], toolkit, explanations)));
    if (pass.stage === "frame") module = run(module);
    else if (format === "mir") module = withoutStandIns(run(await withStandIns(module, toolkit)), toolkit);
    else module = run(located(input.name, () => expandPseudos(module, toolkit)));
  }
  return { module, explanations };
}
