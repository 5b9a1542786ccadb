import { type Finding, kindsOf } from "../../isa/finding.js";
import type { BuildResult, ComparedFinding } from "./result.js";

/** By rule and kind, since addresses differ from build to build. */
export function compareFindings(builds: readonly BuildResult[]): ComparedFinding[] {
  const groups = new Map<string, { first: Finding; having: Set<number> }>();
  for (const [index, { findings }] of builds.entries()) {
    for (const finding of findings) {
      for (const kind of kindsOf(finding)) {
        const key = `${finding.rule} ${kind}`;
        const group = groups.get(key) ?? { first: { ...finding, kind, otherKinds: undefined }, having: new Set() };
        groups.set(key, group);
        group.having.add(index);
      }
    }
  }
  return [...groups.values()].map(({ first, having }) => ({
    ...first,
    builds: [...having],
    shared: having.size === builds.length,
  }));
}

/** Whether a build that ran to its end lacks a finding of another. One that was cut short may not have come to it. */
export const findingsDiffer = (findings: readonly ComparedFinding[], builds: readonly BuildResult[]): boolean =>
  findings.some((finding) =>
    builds.some(({ ending }, index) => ending === "finished" && !finding.builds.includes(index)),
  );
