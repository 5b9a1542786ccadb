/** Writes the body of one function of LLVM IR, with structured control flow. */
export class FunctionBuilder {
  lines = ["entry:"];
  #block = "entry";
  #names = 0;

  #name(stem) {
    return `${stem}${this.#names++}`;
  }

  #start(block) {
    this.lines.push(`${block}:`);
    this.#block = block;
  }

  emit(instruction) {
    this.lines.push(`  ${instruction}`);
  }

  value(instruction) {
    const name = this.#name("%v");
    this.emit(`${name} = ${instruction}`);
    return name;
  }

  /** With a `type`, it gives what `body` gives, or zero where the condition fails. */
  when(condition, body, type) {
    const [before, taken, join] = [this.#block, this.#name("then"), this.#name("join")];
    this.emit(`br i1 ${condition}, label %${taken}, label %${join}`);
    this.#start(taken);
    const result = body();
    const last = this.#block;
    this.emit(`br label %${join}`);
    this.#start(join);
    return type && this.value(`phi ${type} [ ${result}, %${last} ], [ zeroinitializer, %${before} ]`);
  }

  /** Each variable has a `type` and a `first` value. `body` takes their values, and gives `done` and their `next`. */
  loop(variables, body) {
    const [before, head, exit] = [this.#block, this.#name("loop"), this.#name("exit")];
    this.emit(`br label %${head}`);
    this.#start(head);
    const headLine = this.lines.length;
    const names = variables.map(() => this.#name("%v"));
    const trip = body(...names);
    const phis = variables.map(({ type, first }, index) => {
      return `  ${names[index]} = phi ${type} [ ${first}, %${before} ], [ ${trip.next[index]}, %${this.#block} ]`;
    });
    this.lines.splice(headLine, 0, ...phis);
    this.emit(`br i1 ${trip.done}, label %${exit}, label %${head}`);
    this.#start(exit);
    return trip;
  }
}
