// Lint asks once for all the instructions of a form. So whatever it keeps for a form must hold for each of them.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { eventsOf, waitOf } from "#isa/counters/index.js";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { SGPR_COUNT } from "#isa/registers.js";
import { countsOf } from "#isa/rules/register-budget.js";
import { targetNamed } from "#isa/targets.js";
import { activeRowsOn } from "#isa/wait-states/table.js";
import { FactTable } from "#passes/dataflow/facts.js";
import { signatureOf } from "#passes/dataflow/signature.js";

const TARGETS = ["gfx950", "gfx1200"];

/** All operands start at one register, the last of a block of VGPRs. */
function renumbered(instruction) {
  const isNumbered = ({ kind, register }) => kind === "vector" || (kind === "scalar" && register < SGPR_COUNT);
  const moved = (operand) =>
    isNumbered(operand) ? { ...operand, register: (operand.register & ~0xff) + 47 } : operand;
  const operands = Object.entries(instruction.operands).map(([role, operand]) => [role, moved(operand)]);
  return { ...instruction, operands: Object.fromEntries(operands) };
}

function partsOf({ hazards: { footprint } }, { windows, instructions }) {
  const inWindow = (row) => {
    const opens = row.opens(footprint).length > 0;
    return `${opens} ${opens && row.danger?.reach(footprint)} ${row.danger?.comesFrom(footprint)}`;
  };
  return [...windows.map(inWindow), ...instructions.map((row) => row.concerns(footprint))].join();
}

for (const name of TARGETS) {
  test(`${name}: the numbers of registers change nothing that is kept for a form`, async () => {
    const target = targetNamed(name);
    const mode = { target, waveSize: 64, isTgSplit: false };
    const rows = activeRowsOn({ ...mode, xnack: "on", loadsParameters: true, strict: true });
    const known = new FactTable().in(mode);
    for (const { sample } of (await loadInstructionSet(target)).opcodes(64)) {
      const real = renumbered(sample);
      const [first, second] = [known.of({ real: sample }), known.of({ real })];
      const used = [...second.reads, ...second.writes];
      const kept = [second.events, second.wait, second.counts, second.vectorSignature, second.scalarSignature];
      const signatures = [signatureOf(used, "vector"), signatureOf(used, "scalar")];
      assert.ok(second.form === first.form, real.mnemonic);
      assert.is(partsOf(second, rows), partsOf(first, rows), real.mnemonic);
      assert.equal(kept, [eventsOf(real, target), waitOf(real, target), countsOf(used), ...signatures], real.mnemonic);
    }
  });
}

test.run();
