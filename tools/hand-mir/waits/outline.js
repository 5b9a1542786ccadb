const INSTRUCTION = /^ {4,}(?:[^=\n]* = )?(?:[a-z-]+ )*([A-Z][A-Z_]\w*)(?=\s|$)(.*)$/;
/** The pass makes or changes these, so their numbers count. */
const MADE = /^(S_(WAIT|NOP|SENDMSG|ALLOC|SETREG)|V_INTERP)/;

/** The blocks, bundles and opcodes of every function, with the numbers of waits and the like. */
export function outline(mir) {
  return mir
    .slice(mir.indexOf("\nbody:"))
    .split("\n")
    .flatMap((line) => {
      const mark = /^(name:|\s+bb\.\d+|\s+}$)/.exec(line);
      if (mark) return mark[0].trim();
      const [, opcode, operands] = INSTRUCTION.exec(line) ?? [];
      if (!opcode) return [];
      return MADE.test(opcode) ? `${opcode} ${operands.match(/(?<= )-?\d+/g)?.join(" ") ?? ""}` : opcode;
    });
}
