// The order in which a reader should meet findings, and the groups in which the text report shows them.
import { kindNamed } from "../isa/all-kinds.js";
import { type Finding, rankOf } from "../isa/finding.js";

const cautionOf = ({ kind }: Finding): number => Number(kindNamed(kind)?.strict === true);
const doubtOf = ({ certain }: Finding): number => Number(certain === false);

/** Findings of equal weight keep their order, in which a cause comes before its effects. */
export function byImportance<One extends Finding>(findings: readonly One[]): One[] {
  return findings.toSorted(
    (a, b) => cautionOf(a) - cautionOf(b) || rankOf(a.rule) - rankOf(b.rule) || doubtOf(a) - doubtOf(b),
  );
}

/** The findings that a list of at most `count` should hold, in their own order. */
export function mostImportant<One extends Finding>(findings: readonly One[], count: number): readonly One[] {
  if (findings.length <= count) return findings;
  const chosen = new Set(byImportance(findings).slice(0, count));
  return findings.filter((finding) => chosen.has(finding));
}

/** The findings of each kind. The groups, and the findings in each, are in the order of their importance. */
export function groupedByKind<One extends Finding>(findings: readonly One[]): One[][] {
  const groups = new Map<string, One[]>();
  for (const finding of byImportance(findings)) {
    const key = `${finding.rule} ${finding.kind}`;
    const group = groups.get(key);
    if (group) group.push(finding);
    else groups.set(key, [finding]);
  }
  return [...groups.values()];
}
