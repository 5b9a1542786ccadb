import { once } from "node:events";
import type { Worker } from "node:worker_threads";
import type { Finding } from "../../isa/finding.js";
import type { Job, RunOptions } from "../job.js";
import type { Machine } from "../machine.js";
import type { Board } from "./board.js";
import type { Assignment, WorkerReport } from "./messages.js";
import { takeWorker } from "./standby.js";

interface Member {
  readonly thread: number;
  readonly worker: Worker;
  readonly report: Promise<WorkerReport>;
}

function assignmentOf(machine: Machine, job: Job, board: Board, options: RunOptions): Omit<Assignment, "thread"> {
  const { heap, plan, dispatchIndex, rules, strict, hints } = machine;
  const { name, target, targetId, abi, segments, functions } = job.code;
  const { argumentBytes: _, shader: __, ...dispatch } = machine.dispatch;
  const { engine, checks, seed, completion, maxInstructions, jitMode } = options;
  return {
    memory: heap.memory,
    board: board.cells,
    plan,
    // A view would be sent with the whole file that it lies in.
    code: { name, target, targetId, abi, segments: segments.map((one) => ({ ...one, bytes: one.bytes.slice() })) },
    functions,
    dispatch,
    dispatchIndex,
    isLastDispatch: dispatchIndex === job.dispatches.length - 1,
    rules,
    strict,
    hints,
    options: { engine, checks, seed, completion, maxInstructions, jitMode },
  };
}

/** The worker threads that help with one dispatch. */
export class Crew {
  private readonly members: Member[] = [];

  constructor(
    private readonly machine: Machine,
    job: Job,
    private readonly board: Board,
    options: RunOptions,
  ) {
    const assignment = assignmentOf(machine, job, board, options);
    const threads = Math.min(machine.plan.threads, 1 + board.groupsLeft);
    for (let thread = 1; thread < threads; thread++) {
      const worker = takeWorker();
      worker.postMessage({ ...assignment, thread });
      const report = once(worker, "message").then(([message]) => message);
      // A failure surfaces in `dismiss`, unless the worker never joined and so did no work.
      report.catch(() => {});
      this.members.push({ thread, worker, report });
    }
  }

  /** Waits for the workers that joined in time. */
  async dismiss(): Promise<WorkerReport[]> {
    const joined = this.members.filter(({ thread }) => this.board.close(thread));
    try {
      const reports = await Promise.all(joined.map(({ report }) => report));
      return reports.map((report) => ({
        ...report,
        findings: report.findings.map((logged) => ({ ...logged, finding: this.withSourceLines(logged.finding) })),
      }));
    } finally {
      for (const { worker } of this.members) worker.terminate();
    }
  }

  private withSourceLines(finding: Finding): Finding {
    const { locator } = this.machine;
    return {
      ...finding,
      at: locator.locate(finding.at.address),
      related: finding.related.map(({ role, address }) => ({ role, ...locator.locate(address) })),
      stack: finding.stack?.map(({ address }) => locator.locate(address)),
    };
  }
}
