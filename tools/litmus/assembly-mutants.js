// Mutants of llc's assembly. Each has a `kind`, a `name` and its `lines`. Whether a change matters is left to the oracle.
import { instructionsOf } from "./instructions.js";

/** What is deleted leaves its wait state behind, so that no hazard gives the mutant away. */
const NOTHING = "\ts_nop 0";
const GFX12_SCOPES = ["scope:SCOPE_SYS", "scope:SCOPE_DEV", "scope:SCOPE_SE", ""];

const isCacheControl = ({ isInvalidate, isWriteBack }) => isInvalidate || isWriteBack;
const waitsFor = (counter, { counts }) => counter in counts;
const isVectorWait = (instruction, { loadCounter, storeCounter }) =>
  waitsFor(loadCounter, instruction) || waitsFor(storeCounter, instruction);

/** Leaves the other counters of a combined wait. */
function withoutVectorWait({ mnemonic, operands }) {
  if (mnemonic.endsWith("_dscnt")) return "\ts_wait_dscnt 0x0";
  const others = mnemonic === "s_waitcnt" ? operands.filter((operand) => !operand.startsWith("vmcnt")) : [];
  return others.length > 0 ? `\ts_waitcnt ${others.join(" ")}` : NOTHING;
}

/** Pairs of a bit and what replaces it. */
function weakerBitsOf({ access, bits }) {
  // On an atomic these two ask for the old value.
  const cacheBits = bits.filter((bit) => access !== "atomic" || (bit !== "glc" && bit !== "sc0"));
  return cacheBits.flatMap((bit) => {
    if (bit.startsWith("scope:")) return GFX12_SCOPES.slice(GFX12_SCOPES.indexOf(bit) + 1).map((scope) => [bit, scope]);
    const canNarrow = bit === "sc1" && access !== "atomic" && !bits.includes("sc0");
    return (canNarrow ? ["", "sc0"] : [""]).map((weaker) => [bit, weaker]);
  });
}

class Mutator {
  constructor(lines, family) {
    this.lines = lines;
    this.family = family;
    this.instructions = instructionsOf(lines);
  }

  #mutant(kind, { index, code }, change, lines) {
    return { kind, name: `line ${index + 1}, ${code}: ${change}`, lines };
  }

  #without(instruction) {
    return isCacheControl(instruction) ? NOTHING : withoutVectorWait(instruction);
  }

  #deletion(kind, instruction) {
    return this.#mutant(kind, instruction, "deleted", this.lines.with(instruction.index, this.#without(instruction)));
  }

  cacheControlDeletions() {
    return this.instructions.filter(isCacheControl).map((instruction) => {
      return this.#deletion(instruction.isInvalidate ? "delete an invalidate" : "delete a write-back", instruction);
    });
  }

  /** Other waits only guard registers, as after each reload at -O0. */
  #isFenceWait(wait) {
    if (!isVectorWait(wait, this.family)) return false;
    const events = this.instructions.filter((other) => other.access || other.isBarrier || isCacheControl(other));
    const previous = events.findLast(({ index }) => index < wait.index);
    const next = events.find(({ index }) => index > wait.index);
    return [previous, next].some((event) => event && (event.role || !event.access));
  }

  waitDeletions() {
    const waits = this.instructions.filter((instruction) => this.#isFenceWait(instruction));
    return waits.map((wait) => this.#deletion("delete a wait", wait));
  }

  bitChanges() {
    const marked = this.instructions.filter((instruction) => instruction.role || isCacheControl(instruction));
    return marked.flatMap((instruction) =>
      weakerBitsOf(instruction).map(([bit, weaker]) => {
        const line = this.lines[instruction.index].replace(` ${bit}`, weaker && ` ${weaker}`);
        const lines = this.lines.with(instruction.index, line);
        return this.#mutant("drop or narrow a bit", instruction, weaker || `no ${bit}`, lines);
      }),
    );
  }

  invalidateSwaps() {
    const { instructions, lines } = this;
    const firsts = instructions.filter(
      ({ isInvalidate, index }) => isInvalidate && instructions[index + 1].isInvalidate,
    );
    return firsts.map((first) => {
      const swapped = lines.toSpliced(first.index, 2, lines[first.index + 1], lines[first.index]);
      return this.#mutant("swap two invalidates", first, "swapped with the next", swapped);
    });
  }

  /** The instructions on one side of a flag, in the order of the text, up to the next access with a role or barrier. */
  #beside({ index }, side) {
    const endsFence = (other) => other.role || other.isBarrier;
    if (side === "before") {
      const earlier = this.instructions.slice(0, index);
      return earlier.slice(earlier.findLastIndex(endsFence) + 1);
    }
    const later = this.instructions.slice(index + 1);
    return later.slice(0, Math.max(later.findIndex(endsFence), 0));
  }

  #move(flag, fence, side) {
    if (fence.length === 0) return [];
    const lines = [...this.lines];
    const moved = fence.map(({ index }) => lines[index]);
    for (const instruction of fence) lines[instruction.index] = this.#without(instruction);
    lines.splice(side === "before" ? flag.index : flag.index + 1, 0, ...moved);
    return this.#mutant("move a fence past its flag", flag, `its fence comes ${side} it`, lines);
  }

  fenceMoves(handOffs) {
    const flagsOf = (part) => this.instructions.filter(({ role }) => handOffs.some((roles) => roles[part] === role));
    const releases = (instruction) => instruction.isWriteBack || waitsFor(this.family.storeCounter, instruction);
    const acquires = ({ isInvalidate }) => isInvalidate;
    return [
      ...flagsOf("signal").flatMap((flag) => this.#move(flag, this.#beside(flag, "before").filter(releases), "after")),
      ...flagsOf("observe").flatMap((flag) => this.#move(flag, this.#beside(flag, "after").filter(acquires), "before")),
    ];
  }
}

export function assemblyMutantsOf(lines, family, handOffs) {
  const mutator = new Mutator(lines, family);
  return [
    ...mutator.cacheControlDeletions(),
    ...mutator.waitDeletions(),
    ...mutator.bitChanges(),
    ...mutator.invalidateSwaps(),
    ...mutator.fenceMoves(handOffs),
  ];
}
