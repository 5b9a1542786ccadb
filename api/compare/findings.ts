import { type Finding, kindsOf } from "../../isa/finding.js";
import type { BuildResult, ComparedFinding } from "./result.js";

const keyOf = ({ rule }: Finding, kind: string): string => `${rule} ${kind}`;
const keysOf = (finding: Finding): string[] => kindsOf(finding).map((kind) => keyOf(finding, kind));

/** By rule and kind, since addresses differ from build to build. Kinds of one finding stay together if the same builds have them. */
export function compareFindings(builds: readonly BuildResult[]): ComparedFinding[] {
  const kindsInBuilds = builds.map(({ findings }) => new Set(findings.flatMap(keysOf)));
  const listed = new Set<string>();
  return builds
    .flatMap(({ findings }) => findings)
    .flatMap((finding) => {
      const byBuilds = new Map<string, { kinds: string[]; having: number[] }>();
      for (const kind of kindsOf(finding)) {
        const key = keyOf(finding, kind);
        if (listed.has(key)) continue;
        listed.add(key);
        const having = [...builds.keys()].filter((build) => kindsInBuilds[build].has(key));
        byBuilds.set(having.join(), { kinds: [...(byBuilds.get(having.join())?.kinds ?? []), kind], having });
      }
      return [...byBuilds.values()].map(({ kinds: [kind, ...others], having }) => ({
        ...finding,
        kind,
        otherKinds: others.length > 0 ? others : undefined,
        builds: having,
        shared: having.length === builds.length,
      }));
    });
}

/** Whether a build that ran to its end lacks a finding of another. One that was cut short may not have come to it. */
export const findingsDiffer = (findings: readonly ComparedFinding[], builds: readonly BuildResult[]): boolean =>
  findings.some((finding) =>
    builds.some(({ ending }, index) => ending === "finished" && !finding.builds.includes(index)),
  );
