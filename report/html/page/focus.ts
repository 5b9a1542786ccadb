import type { PageCost, PageFinding } from "../data.js";

/** An instruction that the reader is looking at. */
export interface Mark {
  readonly address: number;
  readonly kind: "fault" | "related" | "chosen";
  /** Why it is marked. */
  readonly role?: string;
}

export function marksOfFinding({ ends }: PageFinding): Mark[] {
  return ends.map(({ address, role }, index) =>
    index === 0 ? { address, kind: "fault", role: "fault" } : { address, kind: "related", role },
  );
}

/** An instruction and the operations that it waited for. */
export function marksOfInstruction(address: number, awaited: readonly number[]): Mark[] {
  const others = awaited.filter((other) => other !== address);
  return [
    { address, kind: "chosen" },
    ...others.map((other): Mark => ({ address: other, kind: "related", role: "waited for" })),
  ];
}

export const awaitedBy = (cost?: PageCost): number[] => cost?.waitedFor?.map(({ address }) => address) ?? [];
