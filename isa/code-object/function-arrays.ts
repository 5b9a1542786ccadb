// A linker gathers the constructors of a file in one array and its destructors in another, and names their bounds.

export interface FunctionArray<Part> {
  readonly startSymbol: string;
  readonly endSymbol: string;
  /** In the order in which they are placed. */
  readonly parts: readonly Part[];
}

const KINDS = ["init_array", "fini_array"];
/** That of a section whose name gives none. */
const LAST_PRIORITY = 65536;

const priorityOf = ({ name }: { name: string }): number => Number(/\.(\d+)$/.exec(name)?.[1] ?? LAST_PRIORITY);

/** The arrays that have any of these sections. */
export function functionArraysOf<Part extends { name: string }>(sections: readonly Part[]): FunctionArray<Part>[] {
  return KINDS.map((kind) => ({
    startSymbol: `__${kind}_start`,
    endSymbol: `__${kind}_end`,
    parts: sections
      .filter(({ name }) => name === `.${kind}` || name.startsWith(`.${kind}.`))
      .sort((a, b) => priorityOf(a) - priorityOf(b)),
  })).filter(({ parts }) => parts.length > 0);
}

/** The sections, with the parts of each array together where its first part was. */
export function withArraysGathered<Part extends { name: string }>(sections: readonly Part[]): Part[] {
  const arrays = functionArraysOf(sections);
  return [...new Set(sections.flatMap((each) => arrays.find(({ parts }) => parts.includes(each))?.parts ?? each))];
}
