// The steps from which patterns are made, as IR for one party.
import { HAND_OFF, withRole } from "./roles.js";

const POINTER = "ptr addrspace(1)";
/** Each flag has a cache line to itself. */
export const FLAG_BYTES = 128;

export function syncScope(scope, oneAddressSpace) {
  const parts = [scope === "system" ? "" : scope, oneAddressSpace ? "one-as" : ""];
  return `syncscope("${parts.filter(Boolean).join("-")}")`;
}

export class Party {
  constructor(ir, recipe) {
    this.ir = ir;
    this.recipe = recipe;
    this.type = recipe.element.type;
    this.scope = syncScope(recipe.scope, recipe.oneAddressSpace);
    const item = ir.value("call i32 @llvm.amdgcn.workitem.id.x()");
    const wave = this.fromFirstLane(ir.value(`udiv i32 ${item}, ${recipe.waveSize}`));
    this.lane = ir.value(`urem i32 ${item}, ${recipe.waveSize}`);
    this.index = recipe.betweenGroups ? ir.value("call i32 @llvm.amdgcn.workgroup.id.x()") : wave;
    // A constant keeps a lone lane's addresses uniform, which invites scalar loads. But SelectionDAG loses the line
    // number, and so the role, of a uniform load of less than a word.
    const losesRole = recipe.selector === "SelectionDAG" && recipe.element.bytes < 4;
    this.member = { lane: losesRole ? this.lane : "0", wave: this.lane, group: item }[recipe.team];
  }

  fromFirstLane(value) {
    return this.ir.value(`call i32 @llvm.amdgcn.readfirstlane.i32(i32 ${value})`);
  }

  equals(left, right) {
    return this.ir.value(`icmp eq i32 ${left}, ${right}`);
  }

  differs(left, right) {
    return this.ir.value(`icmp ne i32 ${left}, ${right}`);
  }

  combine(left, right) {
    return this.ir.value(`xor ${this.type} ${left}, ${right}`);
  }

  /** This member's element, in the part of a buffer that belongs to a party. */
  slotOf(party) {
    const first = this.ir.value(`mul i32 ${party}, ${this.recipe.teamSize}`);
    return this.ir.value(`add i32 ${first}, ${this.member}`);
  }

  #pointer(buffer, index, stride) {
    const offset = this.ir.value(`mul i32 ${index}, ${stride}`);
    return `${POINTER} ${this.ir.value(`getelementptr i8, ${POINTER} %${buffer}, i32 ${offset}`)}`;
  }

  #element(buffer, slot) {
    const { bytes } = this.recipe.element;
    return `${this.#pointer(buffer, slot, bytes)}, align ${bytes}`;
  }

  /** In `data`, each element has a neighbour that nothing writes. */
  #shared(slot, neighbour = 0) {
    const doubled = this.ir.value(`mul i32 ${slot}, 2`);
    return this.#element("data", this.ir.value(`add i32 ${doubled}, ${neighbour}`));
  }

  get #access() {
    return this.recipe.style === "volatile" ? `volatile ${this.type}` : this.type;
  }

  flag(index) {
    return this.#pointer("flags", index, FLAG_BYTES);
  }

  input() {
    return this.ir.value(`load ${this.type}, ${this.#element("input", this.slotOf(this.index))}`);
  }

  output(slot, value) {
    this.ir.emit(`store ${this.type} ${value}, ${this.#element("output", slot)}`);
  }

  /** Brings a slot's line into the caches before it is written. */
  warmUp(slot) {
    const value = this.ir.value(`load ${this.type}, ${this.#shared(slot, 1)}`);
    this.ir.emit(`store ${this.type} ${value}, ${this.#element("warmed", this.slotOf(this.index))}`);
  }

  write(slot, value, { write } = HAND_OFF) {
    this.ir.emit(withRole(`store ${this.#access} ${value}, ${this.#shared(slot)}`, write));
  }

  read(slot) {
    return this.ir.value(withRole(`load ${this.#access}, ${this.#shared(slot)}`, HAND_OFF.read));
  }

  /** Gives what `body` gives in the leader, if there is a `type`. */
  asLeader(body, type) {
    const { team, wholeWaveLeads, waveSize } = this.recipe;
    if (team === "lane") return body();
    return this.ir.when(this.ir.value(`icmp ult i32 ${this.member}, ${wholeWaveLeads ? waveSize : 1}`), body, type);
  }

  /** Orders the leader with the rest of its team, or with the rest of its wave. */
  meet(team = this.recipe.team) {
    if (team === "lane") return;
    const scope = syncScope(team === "group" ? "workgroup" : "wavefront", this.recipe.oneAddressSpace);
    this.ir.emit(`fence ${scope} release`);
    this.ir.emit(`call void @llvm.amdgcn.${team === "group" ? "s" : "wave"}.barrier()`);
    this.ir.emit(`fence ${scope} acquire`);
  }

  #strengthened(ordering) {
    return this.recipe.sequential ? "seq_cst" : ordering;
  }

  fence(ordering) {
    if (this.recipe.style === "fences") this.ir.emit(`fence ${this.scope} ${this.#strengthened(ordering)}`);
  }

  /** The scope and ordering of an atomic. It is relaxed where fences or volatile accesses do the work. */
  ordered(ordering) {
    return `${this.scope} ${this.recipe.style === "ordered" ? this.#strengthened(ordering) : "monotonic"}`;
  }

  /** Releases, and sets a flag. */
  signal(flag, value, { signal } = HAND_OFF, type = "i32") {
    const order = `${this.ordered("release")}, align 8`;
    this.fence("release");
    if (this.recipe.signalsByExchange)
      this.ir.value(withRole(`atomicrmw xchg ${flag}, ${type} ${value} ${order}`, signal));
    else this.ir.emit(withRole(`store atomic ${type} ${value}, ${flag} ${order}`, signal));
  }

  /** Gives what the flag held. */
  compareAndSwap(flag, expected, replacement, type = "i32") {
    const operands = `${flag}, ${type} ${expected}, ${type} ${replacement}`;
    const pair = this.ir.value(withRole(`cmpxchg ${operands} ${this.ordered("acquire")} monotonic`, HAND_OFF.observe));
    return this.ir.value(`extractvalue { ${type}, i1 } ${pair}, 0`);
  }

  #observe(flag, type) {
    // llc would make a load of any other update that changes nothing.
    if (this.recipe.observesByUpdate) return this.compareAndSwap(flag, 0, 0, type);
    return this.ir.value(
      withRole(`load atomic ${type}, ${flag} ${this.ordered("acquire")}, align 8`, HAND_OFF.observe),
    );
  }

  /** Waits until a flag is not zero, acquires, and gives its value. */
  awaitFlag(flag, type = "i32") {
    const { seen } = this.ir.loop([], () => {
      const seen = this.#observe(flag, type);
      return { seen, done: this.ir.value(`icmp ne ${type} ${seen}, 0`) };
    });
    this.fence("acquire");
    return seen;
  }
}
