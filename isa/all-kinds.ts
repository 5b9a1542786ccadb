import type { KindInfo } from "./finding.js";
import { KINDS } from "./rules/kinds.js";
import { HAZARD_KINDS } from "./wait-states/kinds.js";

/** The kinds of every rule. No two share a name. */
export const ALL_KINDS: readonly KindInfo[] = [...KINDS, ...HAZARD_KINDS];

const BY_NAME = new Map(ALL_KINDS.map((kind) => [kind.name, kind]));

export const kindNamed = (name: string): KindInfo | undefined => BY_NAME.get(name);
