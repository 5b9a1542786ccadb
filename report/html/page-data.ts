import type { ListedFunction } from "../../api/listing.js";
import { hasFailed } from "../../api/results.js";
import type { Timeline } from "../../emulator/engines/cycle/recording.js";
import type { Profile } from "../../emulator/profile/profile.js";
import { plainName } from "../../isa/code-object/demangle.js";
import { descriptionOf, type Finding, type Location } from "../../isa/finding.js";
import { isClean, mismatchLines, notesOf, occurrenceOf, placeOf, sourceLine, verdictText } from "../phrases.js";
import type { Recorded } from "../recorded.js";
import type { Report } from "../report.js";
import { sightingOf } from "../tracks.js";
import type { PageData, PageEnd, PageFinding, PageFunction, PageLaunch } from "./data.js";
import { timelineOf } from "./timeline-data.js";

function endOf(role: string, at: Location): PageEnd {
  return { role, address: at.address, instruction: at.instruction, place: placeOf(at) };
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

function functionOf({ name, instructions }: ListedFunction): PageFunction {
  const lines = instructions.map((line) => {
    const { address, instruction, labels, ran } = line;
    return { address, instruction, labels, source: sourceLine(line), ran };
  });
  return { name: plainName(name), lines };
}

function launchOf(profile: Profile, timeline: Timeline | undefined): PageLaunch {
  const { kernel, cycles, waves, waveCycles, occupancy, stalls, instructions } = profile;
  return {
    kernel: plainName(kernel),
    cycles,
    waves,
    waveCycles,
    occupancy,
    stalls,
    costs: instructions.map(({ at, ...cost }) => ({ address: at.address, ...cost })),
    timeline: timeline && timelineOf(timeline, profile),
  };
}

export function pageData(report: Report, { listing, profiles, timelines }: Recorded): PageData {
  const { kernel = "", file, target, stats, expectations = [], error } = report;
  return {
    kernel: plainName(kernel),
    subject: [file, target].filter(Boolean).join(" on "),
    verdict: verdictText(report),
    isClean: isClean(report),
    instructions: stats?.instructions ?? 0,
    waves: stats?.waves ?? 0,
    findings: report.findings.map((finding) => findingOf(finding, timelines)),
    failures: [...expectations.filter(hasFailed).map(mismatchLines), ...(error ? [[error]] : [])],
    notes: notesOf(report),
    listing: listing.map(functionOf),
    launches: profiles.map((profile, launch) => launchOf(profile, timelines[launch])),
  };
}
