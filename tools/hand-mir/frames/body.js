// The state of a body as it is written. Each statement checks its own work: whatever comes back wrong leaves bits in
// ERRORS, and the function traps at its end if there are any.
import { descriptorOf, tuple } from "./setting.js";

export const ERRORS = "$vgpr0";
export const EXEC = "implicit $exec";
export const DEAD_SCC = "implicit-def dead $scc";

export class Body {
  lines = [];
  stack = [];
  fixedStack = [];
  wholeWaveRegisters = [];
  /** Live across the statement in hand. */
  live = [ERRORS];
  blocks = 0;
  lanesTaken = 0;
  /** Spill slots whose values are dead, which slot colouring would use again. */
  finishedSlots = [];

  constructor(random, setting) {
    Object.assign(this, { random, setting, target: setting.target });
    this.maskType = `B${setting.waveSize}`;
    this.half = setting.waveSize === 32 ? "_lo" : "";
    this.makesCalls = random.chance(setting.isChain ? 0.05 : 0.25);
    /** The first of the SGPRs that statements use, none of which the convention preserves. */
    this.firstSgpr = setting.isGraphicsCallee ? 40 : random.pick([4, 8, 12, 20]);
    this.firstVgpr = random.pick([2, 2, 4, 8]);
  }

  add(...lines) {
    this.lines.push(...lines);
  }

  sgpr = (index, count) => tuple("sgpr", this.firstSgpr + index, count);
  vgpr = (index, count) => tuple("vgpr", this.firstVgpr + index, count);
  value = () => this.random.between(1, 120);

  get descriptor() {
    this.namesDescriptor = true;
    return descriptorOf(this.setting);
  }

  /** A register that outlives the statements inside a loop or a branch. */
  lastingSgpr(count = 1) {
    const index = 2 * (this.live.length - 1);
    this.changesSavedScalars ||= this.makesCalls;
    return tuple("sgpr", (this.makesCalls ? 64 : 56) + index, count);
  }

  newLabel = () => `bb.${++this.blocks}`;

  startBlock(label) {
    this.add(`${label}:`, `liveins: ${[...this.live, ...this.wholeWaveRegisters].join(", ")}`);
  }

  keeping(register, work) {
    this.live.push(register);
    work();
    this.live.pop();
  }

  addObject(fields) {
    this.stack.push({ id: this.stack.length, alignment: 4, ...fields });
    return `%stack.${this.stack.length - 1}`;
  }

  /** An object of at least 16 bytes, and an offset at which two dwords fit. */
  local() {
    const { random, setting } = this;
    if (!setting.isEntry && !setting.isChain && random.chance(0.1)) {
      const id = this.fixedStack.length;
      this.fixedStack.push({ id, offset: 16 * id, size: 16, alignment: 4 });
      return { object: `%fixed-stack.${id}`, offset: random.pick([0, 4]) };
    }
    const size = random.weighted([
      [8, 16],
      [3, 64],
      [2, 132],
      [1, 4096],
    ]);
    const object = this.addObject({
      size,
      alignment: random.weighted([
        [12, 4],
        [4, 16],
        [1, 64],
      ]),
    });
    return { object, offset: random.pick([0, 0, 4, 8, Math.min(size - 8, 2040)]) };
  }

  /** Gives `work` a slot, which may be one that an earlier spill has finished with. */
  withSpillSlot(dwords, fields, work) {
    const fits = ({ size, "stack-id": bank }) => size >= 4 * dwords && bank === fields["stack-id"];
    const at = this.random.chance(0.4) ? this.finishedSlots.findIndex(fits) : -1;
    if (at < 0) this.addObject({ type: "spill-slot", size: 4 * dwords, ...fields });
    const slot = at < 0 ? this.stack.at(-1) : this.finishedSlots.splice(at, 1)[0];
    work(`%stack.${slot.id}`);
    this.finishedSlots.push(slot);
  }

  set(register, value) {
    if (register.startsWith("$s")) this.add(`${register} = S_MOV_B32 ${value}`);
    else if (register.startsWith("$v")) this.add(`${register} = V_MOV_B32_e32 ${value}, ${EXEC}`);
    else this.add(`${register} = V_ACCVGPR_WRITE_B32_e64 ${value % 64}, ${EXEC}`);
  }

  /** Spoils `register` if it is a VGPR, and else v1. */
  check(register, value) {
    const isAgpr = register.startsWith("$a");
    const own = register.startsWith("$vgpr") ? register : "$vgpr1";
    if (own !== register)
      this.add(`${own} = ${isAgpr ? "V_ACCVGPR_READ_B32_e64" : "V_MOV_B32_e32"} ${register}, ${EXEC}`);
    this.add(
      `${own} = V_XOR_B32_e32 ${isAgpr ? value % 64 : value}, ${own}, ${EXEC}`,
      `${ERRORS} = V_OR_B32_e32 killed ${own}, ${ERRORS}, ${EXEC}`,
    );
  }

  /** `address` is a frame index or a VGPR. */
  accessText(width, data, address, offset) {
    const isStore = width.startsWith("STORE");
    const form = address.startsWith("%") ? "_SADDR" : "";
    const [opcode, rest] = this.setting.isFlat
      ? [`SCRATCH_${width}${form}`, `${address}, ${offset}, 0, ${EXEC}, implicit $flat_scr`]
      : [`BUFFER_${width}_OFFEN`, `${address}, ${this.descriptor}, 0, ${offset}, 0, 0, ${EXEC}`];
    return isStore ? `${opcode} ${data}, ${rest}` : `${data} = ${opcode} ${rest}`;
  }
}
