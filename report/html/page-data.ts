import { hasFailed } from "../../api/results.js";
import type { Timeline } from "../../emulator/engines/cycle/recording.js";
import { plainName } from "../../isa/code-object/demangle.js";
import { descriptionOf, type Finding, type Location } from "../../isa/finding.js";
import { isClean, mismatchLines, notesOf, occurrenceOf, placeOf, verdictText } from "../phrases.js";
import { chainText } from "../profile/reader.js";
import type { Recorded } from "../recorded.js";
import type { Report } from "../report.js";
import { sightingOf } from "../sighting.js";
import { codeOf } from "./code-data.js";
import type { PageData, PageEnd, PageFinding } from "./data.js";
import { launchOf } from "./launch-data.js";

function endOf(role: string, at: Location): PageEnd {
  const place = placeOf(at) + (at.inlinedAt?.length ? `, inlined into ${chainText(at.inlinedAt)}` : "");
  return { role, address: at.address, instruction: at.instruction, place };
}

function findingOf(finding: Finding, timelines: readonly Timeline[]): PageFinding {
  const { rule, message, at, related, stack = [], fix } = finding;
  return {
    rule,
    description: descriptionOf(rule),
    message,
    ends: [endOf("at", at), ...related.map((end) => endOf(end.role, end))],
    callers: stack.map((call) => endOf("called from", call)),
    occurrence: occurrenceOf(finding),
    fix,
    sighting: sightingOf(timelines, finding),
  };
}

export function pageData(report: Report, recorded: Recorded): PageData {
  const { profiles, timelines } = recorded;
  const { kernel = "", file, target, stats, expectations = [], error } = report;
  return {
    kernel: plainName(kernel),
    target,
    file,
    verdict: verdictText(report),
    isClean: isClean(report),
    instructions: stats?.instructions ?? 0,
    waves: stats?.waves ?? 0,
    findings: report.findings.map((finding) => findingOf(finding, timelines)),
    failures: [...expectations.filter(hasFailed).map(mismatchLines), ...(error ? [[error]] : [])],
    notes: notesOf(report),
    ...codeOf(recorded, file),
    launches: profiles.map((profile, launch) => launchOf(profile, timelines[launch], report.baseline, launch)),
  };
}
