// Statements that spill a value, let other statements run, and restore it.
import { EXEC } from "./body.js";
import { underPressure } from "./pressure.js";
import { tuple } from "./setting.js";

const memoryOperand = (isSave, slot, dwords) =>
  `:: (${isSave ? "store" : "load"} (s${32 * dwords}) ${isSave ? "into" : "from"} ${slot}, align 4, addrspace 5)`;

function roundTrip(body, { dwords, opcode, from, to, operands, slotFields = {} }, inner) {
  const { random } = body;
  const value = body.value();
  const parts = ([prefix, first]) => Array.from({ length: dwords }, (_, at) => tuple(prefix, first + at));
  const [source, result] = [from, to].map(([prefix, first]) => tuple(prefix, first, dwords));
  body.withSpillSlot(dwords, slotFields, (slot) => {
    for (const [at, register] of parts(from).entries()) body.set(register, value + at);
    const extra = random.chance(0.15) ? `, implicit ${random.pick([source, "$m0", "$vgpr0"])}` : "";
    const kill = random.pick(["killed ", "killed renamable ", ""]);
    underPressure(body, [
      `${opcode}_SAVE ${kill}${source}, ${slot}, ${operands}${extra} ${memoryOperand(true, slot, dwords)}`,
    ]);
    inner();
    underPressure(body, [`${result} = ${opcode}_RESTORE ${slot}, ${operands} ${memoryOperand(false, slot, dwords)}`]);
    for (const [at, register] of parts(to).entries()) {
      body.check(register, from[0] === "agpr" ? (value + at) % 64 : value + at);
    }
  });
}

export function vectorSpill(body, inner) {
  const { random, target } = body;
  const dwords = random.weighted([
    [8, 1],
    [4, 2],
    [2, 3],
    [4, 4],
    [1, 5],
    [1, 6],
    [1, 8],
    [1, 16],
  ]);
  const bank = target.accumulators === "none" ? "V" : random.pick(["V", "V", "A", "AV"]);
  const place = (prefix) => [prefix, prefix === "agpr" ? random.pick([0, 2, 4]) : body.firstVgpr + random.pick([0, 2])];
  const prefix = bank === "A" || (bank === "AV" && random.chance(0.5)) ? "agpr" : "vgpr";
  const [from, to] = [place(prefix), place(bank === "AV" && prefix === "agpr" && random.chance(0.3) ? "vgpr" : prefix)];
  roundTrip(
    body,
    { dwords, opcode: `SI_SPILL_${bank}${32 * dwords}`, from, to, operands: `$sgpr32, 0, ${EXEC}` },
    inner,
  );
}

export function scalarSpill(body, inner) {
  const { random } = body;
  const dwords = random.weighted([
    [6, 1],
    [4, 2],
    [2, 4],
    [1, 8],
  ]);
  const place = ["sgpr", body.firstSgpr];
  const slotFields = random.chance(0.7) ? { "stack-id": "sgpr-spill" } : {};
  const operands = `${EXEC}, implicit $sgpr32`;
  roundTrip(body, { dwords, opcode: `SI_SPILL_S${32 * dwords}`, from: place, to: place, operands, slotFields }, inner);
}

/** An SGPR waits in a lane of a whole-wave register, which may itself be spilled. */
export function laneSpill(body, inner) {
  const { random } = body;
  const [register] = body.wholeWaveRegisters;
  const [value, lane] = [body.value(), body.live.length + ++body.lanesTaken];
  body.set(body.sgpr(0), value);
  body.add(`${register} = SI_SPILL_S32_TO_VGPR killed ${body.sgpr(0)}, ${lane % 32}, ${register}`);
  // Whole-wave spills are made after si-lower-sgpr-spills, which takes their register for EXEC away if it finds any.
  if (!body.setting.isWholeWave && !body.setting.savesScalars && random.chance(0.6)) {
    body.hasWholeWaveSpill = true;
    const slot = body.addObject({ type: "spill-slot", size: 4 });
    const rest = `${slot}, $sgpr32, 0, ${EXEC}`;
    underPressure(body, [`SI_SPILL_WWM_V32_SAVE ${register}, ${rest} ${memoryOperand(true, slot, 1)}`]);
    inner();
    underPressure(body, [`${register} = SI_SPILL_WWM_V32_RESTORE ${rest} ${memoryOperand(false, slot, 1)}`]);
  }
  body.add(`${body.sgpr(1)} = SI_RESTORE_S32_FROM_VGPR ${register}, ${lane % 32}`);
  body.check(body.sgpr(1), value);
}

/** The register allocator leaves such spills of values that were never set. */
export function undefinedSpill(body) {
  body.withSpillSlot(1, {}, (slot) =>
    body.add(`SI_SPILL_V32_SAVE undef ${body.vgpr(0)}, ${slot}, $sgpr32, 0, ${EXEC} ${memoryOperand(true, slot, 1)}`),
  );
}
