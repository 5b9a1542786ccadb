// Short sequences of random instructions. Chance alone seldom meets the rarer rows of the table, so some are sought out.
import { HazardAutomaton, Prepared, STATE_AT_LAUNCH, xnackOf } from "#isa/wait-states/index.js";
import { activate, rowsOn } from "#isa/wait-states/table.js";

const LONGEST_SEQUENCE = 8;
const LONGEST_SOUGHT = 4;
const SOUGHT_FOR_EACH_ROW = 4;
const MOST_TRIES = 10_000;
const ENTER_EXPERT_MODE = "s_setreg_imm32_b32 hwreg(26, 0, 2), 2";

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
  const members = pool.map((member) => ({ ...member, prepared: new Prepared(member.instruction, context) }));
  const [entry, end] = [isExpert ? ENTER_EXPERT_MODE : "s_nop 0", "s_endpgm"].map((text) => ({
    prepared: new Prepared(isa.parseText(text, waveSize), context),
  }));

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
    const found = [];
    for (let tries = 0; openers.length > 0 && tries < MOST_TRIES && found.length < SOUGHT_FOR_EACH_ROW; tries++) {
      const sequence = [draw(openers, pick), ...drawSeveral(members, 1 + pick(1 + pick(LONGEST_SOUGHT - 1)), pick)];
      if (breaksRow(sequence)) found.push(sequence);
    }
    return found;
  }
  return new Map(rowsOn(context).map((row) => [row, seek(row)]));
}
