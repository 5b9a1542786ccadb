import { plainName } from "../demangle.js";
import { type Attributes, openUnit, TAG } from "./entries.js";
import type { RawUnit } from "./forms.js";
import type { DebugSections } from "./sections.js";
import { type AddressRange, Unit } from "./unit.js";

/** A function, its declaration, or one inlined call of it. */
export interface Scope {
  readonly unit: Unit;
  readonly attributes: Attributes;
  readonly ranges: readonly AddressRange[];
  readonly inlinedCalls: Scope[];
}

/** A name lies at most two references away: from an inlined call to its function, and on to the declaration. */
const MOST_REFERENCES = 4;

/** What .debug_info says of functions. */
export class FunctionTree {
  readonly units: Unit[] = [];
  /** Every function, by the offset of its entry. */
  readonly functions = new Map<number, Scope>();

  addUnit(raw: RawUnit, sections: DebugSections): void {
    const opened = openUnit(raw, sections);
    const root = opened?.entries.next().value;
    if (!opened || !root) return;
    const unit = new Unit(sections, raw.start, opened.encoding, root.attributes);
    this.units.push(unit);

    const enclosing: { depth: number; scope: Scope }[] = [];
    for (const { offset, tag, depth, attributes } of opened.entries) {
      while ((enclosing.at(-1)?.depth ?? -Infinity) >= depth) enclosing.pop();
      if (tag !== TAG.subprogram && tag !== TAG.inlinedSubroutine) continue;
      const scope: Scope = { unit, attributes, ranges: unit.ranges(attributes), inlinedCalls: [] };
      if (tag === TAG.subprogram) this.functions.set(offset, scope);
      else enclosing.at(-1)?.scope.inlinedCalls.push(scope);
      enclosing.push({ depth, scope });
    }
  }

  /** The qualified name, where the linkage name gives one. */
  nameOf(start: Scope): string | undefined {
    let name: string | undefined;
    let scope: Scope | undefined = start;
    for (let followed = 0; scope && followed <= MOST_REFERENCES; followed++) {
      const { unit, attributes }: Scope = scope;
      const linkageName = unit.text(attributes.linkageName);
      if (linkageName !== undefined && plainName(linkageName) !== linkageName) return plainName(linkageName);
      name ??= unit.text(attributes.name) ?? linkageName;
      const offset = unit.reference(attributes.abstractOrigin ?? attributes.specification);
      scope = offset === undefined ? undefined : this.functions.get(offset);
    }
    return name;
  }
}

/** `outermost` and the calls inlined in it that hold `address`, innermost first. */
export function scopesAt(outermost: Scope | undefined, address: number): Scope[] {
  const holds = ({ ranges }: Scope): boolean =>
    ranges.some((range) => address >= range.address && address < range.address + range.size);
  const scopes: Scope[] = [];
  for (let scope = outermost; scope; scope = scope.inlinedCalls.find(holds)) scopes.push(scope);
  return scopes.reverse();
}
