// Short sequences of random instructions. Chance alone seldom meets the rarer rows of the table, so some are sought out.
import { HazardAutomaton, Prepared, STATE_AT_LAUNCH, xnackOf } from "#isa/wait-states/index.js";
import { activate, rowsOn } from "#isa/wait-states/table.js";
import { tryDrawing } from "./random-instructions.js";

const LONGEST_SEQUENCE = 8;
const LONGEST_SOUGHT = 4;
const SOUGHT_FOR_EACH_ROW = 4;
const MOST_TRIES = 10_000;
const ENTER_EXPERT_MODE = "s_setreg_imm32_b32 hwreg(26, 0, 2), 2";

/** Sequences for the rows that even a search seldom meets. A target takes those that it has. */
const WRITTEN_SEQUENCES = [
  ["v_mfma_f64_4x4x4f64 v[0:1], v[2:3], v[4:5], 0", "v_mfma_f64_4x4x4f64 v[0:1], v[2:3], v[4:5], v[0:1]"],
  ["v_mad_u64_u32 v[0:1], vcc, v0, v2, v[4:5]"],
  ["v_mov_b32 v0, 0", "s_mov_b64 exec, 1", "v_mov_b32 v1, 0", "v_add_f32 v3, v0, v1"],
];

const draw = (list, pick) => list[pick(list.length)];
const drawSeveral = (pool, length, pick) => Array.from({ length }, () => draw(pool, pick));

/** Up to three instructions put in, or in the place of others. That shows what else breaks a row, and what ends its window. */
function variantOf(sequence, pool, pick) {
  return drawSeveral(pool, 1 + pick(3), pick).reduce(
    (varied, member) => varied.toSpliced(pick(varied.length), pick(3) === 0 ? 1 : 0, member),
    sequence,
  );
}

/** Half are left to chance alone, and half are variants of those that were sought out. */
export function randomSequences(pool, sought, count, pick) {
  return Array.from({ length: count }, (_, at) =>
    at % 2 ? variantOf(draw(sought, pick), pool, pick) : drawSeveral(pool, 2 + pick(LONGEST_SEQUENCE - 1), pick),
  );
}

/** For each row that holds in the mode, a few sequences that break it, if any are found. */
export function soughtSequences(pool, isa, { targetId, waveSize, isExpert }, pick) {
  const { target } = isa;
  const xnack = xnackOf(target, targetId);
  const context = { target, waveSize, xnack, loadsParameters: true, strict: true, allocatedVgprs: () => 8 };
  const prepare = (member) => ({ ...member, prepared: new Prepared(member.instruction, context) });
  const members = pool.map(prepare);
  const [entry, end] = [isExpert ? ENTER_EXPERT_MODE : "s_nop 0", "s_endpgm"].map((text) => ({
    prepared: new Prepared(isa.parseText(text, waveSize), context),
  }));

  const written = WRITTEN_SEQUENCES.map((texts) => texts.map((text) => tryDrawing(() => text, isa, waveSize)))
    .filter((sequence) => sequence.every(Boolean))
    .map((sequence) => sequence.map(prepare));

  function seek(row) {
    const active = activate([row]);
    const automaton = new HazardAutomaton(context, active);
    function breaksRow(sequence) {
      let state = STATE_AT_LAUNCH;
      return [entry, ...sequence, end].some(({ prepared }, address) => {
        const transition = automaton.step(state, prepared, address);
        state = transition.state;
        return transition.hazards.length > 0;
      });
    }
    const openers = members.filter(({ prepared }) => {
      const { opens, ownRows } = prepared.partAmong(active);
      return opens.length + ownRows.length > 0;
    });
    const found = written.filter(breaksRow);
    for (let tries = 0; openers.length > 0 && tries < MOST_TRIES && found.length < SOUGHT_FOR_EACH_ROW; tries++) {
      const sequence = [draw(openers, pick), ...drawSeveral(members, 1 + pick(1 + pick(LONGEST_SOUGHT - 1)), pick)];
      if (breaksRow(sequence)) found.push(sequence);
    }
    return found;
  }
  return new Map(rowsOn(context).map((row) => [row, seek(row)]));
}
