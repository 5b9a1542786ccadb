import { COPY } from "../operations/moves.js";
import { words } from "../operations/operation.js";
import type { Routine, Terminator } from "../program/program.js";
import { I1 } from "../program/types.js";
import { constantText, elementText } from "./constants.js";
import { type Computed, type Definition, type Phi, type SsaBlock, ssaOf } from "./ssa.js";

/** Names values and blocks in the order of the text, so that equal routines print alike. */
class RoutinePrinter {
  private readonly blocks: readonly SsaBlock[];
  private readonly names = new Map<Definition, string>();
  private readonly labels: ReadonlyMap<string, string>;
  private readonly lines: string[] = [];
  private temporaries = 0;

  constructor(
    private readonly routine: Routine,
    private readonly declarations: Set<string>,
  ) {
    this.blocks = ssaOf(routine);
    this.labels = new Map(this.blocks.map(({ block }, index) => [block.label, index === 0 ? "entry" : `b${index}`]));
    for (const [index, parameter] of routine.parameters.entries()) this.give(parameter, parameter.name ?? `a${index}`);
    for (const { phis, computed } of this.blocks) {
      for (const phi of phis) this.give(phi);
      for (const one of computed) {
        const { operation, result } = one.statement;
        if (result && operation !== COPY) this.give(one, result.name);
      }
    }
  }

  print(): string[] {
    const { name, convention, isInternal, parameters, returns, attributes } = this.routine;
    const list = parameters.map((parameter) => `${parameter.type.text} ${this.nameOf(parameter)}`).join(", ");
    const linkage = isInternal ? "internal" : "";
    this.lines.push(
      words("define", linkage, convention, returns?.text ?? "void", `@${name}(${list})`, ...attributes, "{"),
    );
    for (const block of this.blocks) {
      if (this.blocks.length > 1) this.lines.push(`${this.labels.get(block.block.label)}:`);
      for (const phi of block.phis) this.printPhi(phi, block);
      for (const computed of block.computed) this.printStatement(computed);
      this.add(this.terminatorText(block.block.terminator, block.operand));
    }
    return [...this.lines, "}"];
  }

  private give(definition: Definition, wanted?: string): void {
    const isFree = wanted !== undefined && ![...this.names.values()].includes(`%${wanted}`);
    this.names.set(definition, isFree ? `%${wanted}` : `%v${this.names.size}`);
  }

  private nameOf(definition: Definition): string {
    if (definition.kind === "constant") return constantText(definition);
    return definition.kind === "global" ? `@${definition.name}` : (this.names.get(definition) ?? "");
  }

  private add(instruction: string, result?: string): void {
    this.lines.push(result ? `  ${result} = ${instruction}` : `  ${instruction}`);
  }

  private printPhi(phi: Phi, { predecessors }: SsaBlock): void {
    const edges = phi.operands.map(
      (operand, edge) => `[ ${this.nameOf(operand)}, %${this.labels.get(predecessors[edge].label)} ]`,
    );
    this.add(`phi ${phi.type.text} ${edges.join(", ")}`, this.nameOf(phi));
  }

  private printStatement(computed: Computed): void {
    const { operation, operands, result, flags } = computed.statement;
    if (operation === COPY) return;
    const names = computed.operands.map((operand) => this.nameOf(operand));
    const text = operation.text({
      names,
      typed: operands.map(({ type }, index) => `${type.text} ${names[index]}`),
      types: operands.map(({ type }) => type),
      type: result?.type ?? I1,
      hasResult: result !== undefined,
      flags,
      compute: (instruction) => {
        const name = `%t${this.temporaries++}`;
        this.add(instruction, name);
        return name;
      },
      execute: (instruction) => this.add(instruction),
      declare: (declaration) => this.declarations.add(declaration),
    });
    this.add(text, this.names.get(computed));
  }

  private terminatorText(terminator: Terminator, operand?: Definition): string {
    const label = (target: string): string => `label %${this.labels.get(target)}`;
    const name = operand && this.nameOf(operand);
    switch (terminator.kind) {
      case "jump":
        return `br ${label(terminator.target)}`;
      case "branch":
        return `br i1 ${name}, ${label(terminator.ifTrue)}, ${label(terminator.ifFalse)}`;
      case "switch": {
        const { type } = terminator.operand;
        const cases = terminator.cases.map(
          ({ value, target }) => `${type.text} ${elementText(value, type)}, ${label(target)}`,
        );
        return `switch ${type.text} ${name}, ${label(terminator.otherwise)} [ ${cases.join(" ")} ]`;
      }
      case "return":
        return terminator.operand ? `ret ${terminator.operand.type.text} ${name}` : "ret void";
      case "unreachable":
        return "unreachable";
    }
  }
}

/** Adds what the routine's intrinsics need to `declarations`. */
export const printRoutine = (routine: Routine, declarations: Set<string>): string[] =>
  new RoutinePrinter(routine, declarations).print();
