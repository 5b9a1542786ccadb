// The four patterns. `build` writes the IR. `expect` does the same work on the host, with `row(party)` for a party's
// part of the input. Values are combined by XOR, which means the same at every width.
//
// Every hand-off that a pattern lists happens in every run, whatever the order of the parties. Otherwise a fault on it
// could rightly go unseen.
import { HAND_OFF, PREFIX_HAND_OFF, withRole } from "./roles.js";

const upTo = (count) => [...Array(count).keys()];
const xorOf = (rows) => rows.reduce((sum, row) => sum.map((byte, index) => byte ^ row[index]));

const message = {
  handOffs: [HAND_OFF],
  build(party, ir, { producer }) {
    const flag = party.flag(0);
    ir.when(party.equals(party.index, producer), () => {
      party.write(party.slotOf(0), party.input());
      party.meet();
      party.asLeader(() => party.signal(flag, 1));
    });
    ir.when(party.differs(party.index, producer), () => {
      party.asLeader(() => party.awaitFlag(flag));
      party.meet();
      party.output(party.slotOf(party.index), party.read(party.slotOf(0)));
    });
  },
  expect({ parties, producer }, row) {
    const sent = row(producer);
    return { output: upTo(parties).map((party) => (party === producer ? new Uint8Array(sent.length) : sent)) };
  },
};

/** Gives 0 if the lock was free. */
function tryLock(party, ir, flag) {
  if (party.recipe.observesByUpdate) return party.compareAndSwap(flag, 0, 1);
  return ir.value(withRole(`atomicrmw xchg ${flag}, i32 1 ${party.ordered("acquire")}`, HAND_OFF.observe));
}

const lock = {
  handOffs: [HAND_OFF],
  build(party, ir) {
    const [flag, slot, own] = [party.flag(0), party.slotOf(0), party.input()];
    party.asLeader(() => {
      ir.loop([], () => ({ done: party.equals(tryLock(party, ir, flag), 0) }));
      party.fence("acquire");
    });
    party.meet();
    party.write(slot, party.combine(party.read(slot), own));
    party.meet();
    party.asLeader(() => party.signal(flag, 0));
  },
  expect: ({ parties }, row) => ({ data: [xorOf(upTo(parties).map(row))] }),
};

function takeTicket(party, ir) {
  const flag = party.flag(0);
  party.fence("release");
  const ticket = ir.value(withRole(`atomicrmw add ${flag}, i32 1 ${party.ordered("acq_rel")}`, HAND_OFF.observe));
  party.fence("acquire");
  return ticket;
}

/** The leader's wave alone reduces, so no other wave has to be told that its group came last. */
const lastGroup = {
  handOffs: [{ ...HAND_OFF, signal: HAND_OFF.observe }],
  build(party, ir, { parties, team, teamSize, teamWaves }) {
    party.write(party.slotOf(party.index), party.input());
    party.meet();
    const ticket = party.fromFirstLane(party.asLeader(() => takeTicket(party, ir), "i32"));
    if (team !== "lane") party.meet("wave");
    ir.when(party.equals(ticket, parties - 1), () => {
      const variables = [
        { type: "i32", first: 0 },
        { type: party.type, first: "zeroinitializer" },
      ];
      const { total } = ir.loop(variables, (start, sum) => {
        const total = party.combine(sum, party.read(ir.value(`add i32 ${start}, ${party.member}`)));
        const following = ir.value(`add i32 ${start}, ${teamSize / teamWaves}`);
        return { total, next: [following, total], done: party.equals(following, parties * teamSize) };
      });
      party.output(party.member, total);
    });
  },
  expect({ parties, teamWaves }, row) {
    const waveBytes = row(0).length / teamWaves;
    const wavesOf = (party) =>
      upTo(teamWaves).map((wave) => row(party).slice(wave * waveBytes, (wave + 1) * waveBytes));
    return { output: [xorOf(upTo(parties).flatMap(wavesOf))] };
  },
};

const Status = { aggregate: 1, prefix: 2 };
const PREFIX_INTERVAL = 3;

/** A record's value is data, and its status a flag. */
const SPLIT_RECORDS = {
  publish(party, value, status, handOff) {
    party.write(party.slotOf(party.index), value, handOff);
    party.meet();
    party.asLeader(() => party.signal(party.flag(party.index), status, handOff));
  },
  fetch(party, owner) {
    const status = party.fromFirstLane(party.asLeader(() => party.awaitFlag(party.flag(owner)), "i32"));
    party.meet();
    return { status, value: party.read(party.slotOf(owner)) };
  },
};

/** Both are in one word, which needs no fence. */
const PACKED_RECORDS = {
  publish(party, value, status, handOff) {
    const { ir } = party;
    const high = ir.value(`shl i64 ${ir.value(`zext i32 ${value} to i64`)}, 32`);
    party.signal(party.flag(party.index), ir.value(`or i64 ${high}, ${status}`), handOff, "i64");
  },
  fetch(party, owner) {
    const { ir } = party;
    const word = party.awaitFlag(party.flag(owner), "i64");
    const high = ir.value(`lshr i64 ${word}, 32`);
    return { status: ir.value(`trunc i64 ${word} to i32`), value: ir.value(`trunc i64 ${high} to i32`) };
  },
};

function sumOfEarlier(party, ir, records) {
  const variables = [
    { type: "i32", first: party.index },
    { type: party.type, first: "zeroinitializer" },
  ];
  const { total } = ir.loop(variables, (later, sum) => {
    const owner = ir.value(`sub i32 ${later}, 1`);
    const { status, value } = records.fetch(party, owner);
    const total = party.combine(sum, value);
    return { total, next: [owner, total], done: party.equals(status, Status.prefix) };
  });
  return total;
}

/** Every third party publishes its prefix and the others their aggregate, so that each run reads both kinds. */
const lookBack = {
  handOffs: [HAND_OFF, PREFIX_HAND_OFF],
  build(party, ir, { style }) {
    const records = style === "packed" ? PACKED_RECORDS : SPLIT_RECORDS;
    const own = party.input();
    const phase = ir.value(`urem i32 ${party.index}, ${PREFIX_INTERVAL}`);
    ir.when(party.differs(phase, 0), () => records.publish(party, own, Status.aggregate, HAND_OFF));
    const earlier = ir.when(party.differs(party.index, 0), () => sumOfEarlier(party, ir, records), party.type);
    const prefix = party.combine(earlier, own);
    ir.when(party.equals(phase, 0), () => records.publish(party, prefix, Status.prefix, PREFIX_HAND_OFF));
    party.output(party.slotOf(party.index), prefix);
  },
  expect: ({ parties }, row) => ({ output: upTo(parties).map((party) => xorOf(upTo(party + 1).map(row))) }),
};

export const PATTERN_BY_NAME = { message, lock, "last-group": lastGroup, "look-back": lookBack };
