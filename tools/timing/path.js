// Turns a thread trace into the instructions that each wave went through.
import { timingOf } from "#emulator/engines/cycle/instruction-timing.js";
import { eventsOf, waitOf } from "#isa/counters/index.js";
import { loadInstructionSet } from "#isa/encoding/index.js";

export async function decode(file, target, parameters) {
  const instructionSet = await loadInstructionSet(target);
  const waveSize = target.defaultWaveSize;
  return file.instructions.map(([pc, text]) => {
    const instruction = instructionSet.parseText(text, waveSize);
    const timing = timingOf(instruction, { target, waveSize }, parameters);
    return { pc, instruction, timing, events: eventsOf(instruction, target), wait: waitOf(instruction, target) };
  });
}

/** A wave's instructions, with those that the hardware does not stamp. `since` is the stamp before. */
export function pathOf({ issue }, code) {
  const indexAt = (pc) => code.findIndex((site) => site.pc === pc);
  const path = [];
  for (const [pc, stamp] of issue) {
    const last = path.at(-1);
    const index = indexAt(pc);
    let first = last ? indexAt(last.pc) + 1 : index;
    if (last && (first > index || code.slice(first, index).some(({ timing }) => timing.issueCycles > 0))) {
      last.branches = true;
      first = indexAt(last.pc + 4 + 4 * ((last.instruction.modifiers.simm16 << 16) >> 16));
    }
    path.push(...code.slice(first, index), { ...code[index], stamp, since: last?.stamp ?? stamp });
  }
  return path;
}
