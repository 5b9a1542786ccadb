import type { Controls, LastAttempt } from "../../emulator/device/options.js";
import type { Finding } from "../../isa/finding.js";
import { causeOf, keyInCode, type LaunchIdentity } from "../findings.js";
import type { Session } from "../session.js";
import { type LaunchRecord, recordOf } from "./launch-record.js";
import type { EndedLaunch, StartedLaunch } from "./needs.js";

export interface RecorderOptions {
  /** The numbers of the launches to record even if they have no fault. */
  readonly launches: readonly number[];
  /** Whether to do so with the first launch of each kernel that is wanted, too. */
  readonly takesFirstLaunches: boolean;
  isSuppressed(finding: Finding): boolean;
  /** `make` may throw a `WavesanError`. What it gives may hold views of the device's memory, so this must not wait. */
  save(launch: LaunchIdentity, make: () => LaunchRecord): void;
}

/** These faults lie between a launch and something else that the program does. */
const needsProgram = ({ rule }: Finding): boolean => rule === "stream-race" || rule === "host-race";

/** Tells whether the set lacked it. */
const addNew = (set: Set<string>, key: string): boolean => set.size < set.add(key).size;

/** Chooses the launches of a run that are recorded. */
export class Recorder {
  private readonly kernels = new Set<string>();
  private readonly causes = new Set<string>();

  constructor(private readonly options: RecorderOptions) {}

  watch(launch: StartedLaunch): Controls["beforeCommit"] {
    return (attempt: LastAttempt) =>
      this.consider({ ...launch, ...attempt, findings: attempt.findings.filter((finding) => !needsProgram(finding)) });
  }

  /** On what the user may look for in vain, once the run has ended. */
  notesOn({ findings, launches }: Session): string[] {
    const unreplayable = findings.all.filter(
      (one) => (needsProgram(one) || !one.launch) && !this.options.isSuppressed(one),
    );
    const rules = [...new Set(unreplayable.map(({ rule }) => rule))];
    const missed = [...new Set(this.options.launches)].filter((number) => number > launches);
    return [
      ...rules.map((rule) => `a finding of ${rule} needs the program's own calls, so no record shows it`),
      ...missed.map((number) => `there was no launch ${number} to record`),
    ];
  }

  private consider(launch: EndedLaunch): void {
    const { runtime, module, number, dispatch, findings } = launch;
    const { launches, takesFirstLaunches, save } = this.options;
    const kernel = dispatch.kernel.name;
    const isWanted = runtime.session.options.wantsKernel(kernel);
    const isFirst = takesFirstLaunches && isWanted && addNew(this.kernels, [module.object.name, kernel].join());
    const isChosen = isFirst || launches.includes(number);
    const news = isWanted ? findings.filter((finding) => this.noteFinding(finding, launch)) : [];
    if (isChosen || news.length > 0) save({ number, kernel }, () => recordOf(launch));
  }

  /** Tells whether the report will show it with this launch. */
  private noteFinding(finding: Finding, { runtime, module }: EndedLaunch): boolean {
    if (runtime.session.findings.has(keyInCode(finding, module.object.name))) return false;
    if (this.options.isSuppressed(finding)) return false;
    // With no line of its own, its cause depends on the host's stack, which is not known yet.
    return !finding.at.line || addNew(this.causes, causeOf(finding));
  }
}
