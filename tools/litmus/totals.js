const COLUMNS = {
  cases: () => true,
  repeats: ({ verdict }) => verdict === "repeat",
  broken: ({ verdict }) => verdict === "broken",
  flagged: ({ verdict, flagged }) => verdict === "broken" && flagged,
  sound: ({ verdict }) => verdict === "sound",
  passed: ({ verdict, surprise }) => verdict === "sound" && !surprise,
  open: ({ verdict }) => verdict === "open",
  surprises: ({ surprise }) => surprise !== undefined,
};

/** Counts cases by their kind. */
export class Totals {
  #rows = new Map();

  add(outcome) {
    for (const name of [outcome.kind, "total"]) {
      const row = this.#rows.get(name) ?? {};
      for (const [column, counts] of Object.entries(COLUMNS))
        row[column] = (row[column] ?? 0) + Number(counts(outcome));
      this.#rows.set(name, row);
    }
  }

  /** By kind, then by column. */
  get table() {
    return Object.fromEntries([...this.#rows].sort(([left], [right]) => left.localeCompare(right, "en")));
  }
}
