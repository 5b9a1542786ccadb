import { createHash } from "node:crypto";
import { endsOf, type Location } from "../isa/finding.js";
import type { ReportedFinding } from "./report.js";

// A fingerprint lets code scanning follow a finding from commit to commit. So it leaves out all that an edit elsewhere
// changes: addresses, lines, register numbers and counts.

const opcodeOf = ({ instruction }: Location): string => instruction.split(" ")[0];

export function fingerprintOf(...parts: readonly (string | number | undefined)[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

function keyOf(finding: ReportedFinding): string {
  const ends = endsOf(finding).map((end) => `${end.function} ${opcodeOf(end)}`);
  return JSON.stringify([finding.input, finding.rule, ends.sort()]);
}

/** Findings that look alike are told apart by their order in the code. */
export function withFingerprints(findings: readonly ReportedFinding[]): ReportedFinding[] {
  const counts = new Map<string, number>();
  const inOrder = findings.toSorted(
    (a, b) => (a.object ?? "").localeCompare(b.object ?? "") || a.at.address - b.at.address,
  );
  const fingerprints = new Map(
    inOrder.map((finding) => {
      const key = keyOf(finding);
      const ordinal = (counts.get(key) ?? 0) + 1;
      counts.set(key, ordinal);
      return [finding, `${fingerprintOf(key)}:${ordinal}`];
    }),
  );
  return findings.map((finding) => ({ ...finding, fingerprint: fingerprints.get(finding) }));
}
