import { once } from "node:events";
import { MessageChannel, type MessagePort, type Worker } from "node:worker_threads";
import type { Finding } from "../../../isa/finding.js";
import type { WaveSize } from "../../../isa/targets.js";
import type { LaunchView } from "../../checks/view.js";
import type { Locator } from "../../code/locator.js";
import type { Memory } from "../../memory/memory.js";
import { DeviceWord } from "../../state/heap-map.js";
import type { LoadedCode } from "../loaded-code.js";
import type { Settings } from "../options.js";
import type { Share } from "../outcome.js";
import type { Board } from "./board.js";
import type { Assignment, SentCode, Welcome, WorkerReport } from "./messages.js";
import { takeWorker } from "./standby.js";

interface Member {
  readonly thread: number;
  readonly worker: Worker;
  /** Its reports wait here until they are asked for. */
  readonly reports: MessagePort;
  /** Rejects if the worker crashes. */
  readonly crash: Promise<never>;
  readonly knownCode: Set<LoadedCode>;
}

function sendable({
  name,
  target,
  targetId,
  abi,
  isCompiled,
  segments,
  undefinedSymbols,
  functions,
}: LoadedCode["object"]): SentCode {
  // A view would be sent with the whole file that it lies in.
  const copies = segments.map((segment) => ({ ...segment, bytes: new Uint8Array(segment.bytes) }));
  return { name, target, targetId, abi, isCompiled, segments: copies, undefinedSymbols, functions };
}

function withSourceLines(finding: Finding, locator: Locator): Finding {
  return {
    ...finding,
    at: locator.locate(finding.at.address),
    related: finding.related.map(({ role, address }) => ({ role, ...locator.locate(address) })),
    stack: finding.stack?.map(({ address }) => locator.locate(address)),
  };
}

/** The worker threads of a device. They keep what they have translated from launch to launch, and keep no process alive. */
export class Crew {
  private readonly members: Member[] = [];
  private assigned: { members: readonly Member[]; code: LoadedCode; waveSize: WaveSize } | undefined;

  constructor(
    private readonly memory: Memory,
    private readonly settings: Settings,
    private readonly board: Board,
  ) {}

  /** Offers a part of the present attempt to as many workers as it can use. */
  assign(code: LoadedCode, view: Omit<LaunchView, "thread" | "newlyContested">, maxInstructions: number): void {
    const { extentOf: _, dispatch: whole, ...launch } = view;
    const { argumentBytes: __, shader: ___, ...dispatch } = whole;
    const stamp = this.memory.heap.words[DeviceWord.stamp];
    const wanted = Math.min(launch.threads - 1, this.board.groupsLeft);
    while (this.members.length < wanted) this.members.push(this.hire(this.members.length + 1));
    this.assigned = { members: this.members.slice(0, wanted), code, waveSize: dispatch.kernel.waveSize };
    for (const { thread, worker, knownCode } of this.assigned.members) {
      const sent = knownCode.has(code) ? undefined : sendable(code.object);
      knownCode.add(code);
      this.board.offerSeat(thread, stamp);
      worker.postMessage({
        stamp,
        image: code.image,
        code: sent,
        launch,
        dispatch,
        maxInstructions,
      } satisfies Assignment);
    }
  }

  /** Waits for the workers that joined in time. */
  async collect(signal: AbortSignal | undefined): Promise<Share[]> {
    if (!this.assigned) return [];
    const { members, code, waveSize } = this.assigned;
    this.assigned = undefined;
    const joined = members.filter(({ thread }) => this.board.closeSeat(thread));
    const stop = (): void => this.board.stop();
    signal?.addEventListener("abort", stop);
    const reports = await Promise.all(joined.map(reportOf)).finally(() => signal?.removeEventListener("abort", stop));
    const locator = code.locatorFor(waveSize);
    return reports.map(({ executed, findings, ...share }) => {
      for (const address of executed) code.executedElsewhere.add(address);
      return {
        ...share,
        findings: findings.map((logged) => ({ ...logged, finding: withSourceLines(logged.finding, locator) })),
      };
    });
  }

  /** Between attempts. A worker touches the heap only while it has a seat, so the heap is free at once. */
  dismiss(): void {
    for (const { worker, reports } of this.members.splice(0)) {
      reports.close();
      worker.terminate();
    }
  }

  private hire(thread: number): Member {
    const { heap, log } = this.memory;
    const { engine, checks, strict, seed, completion, jitMode } = this.settings;
    const settings = { engine, checks, strict, seed, completion, jitMode };
    const { port1, port2 } = new MessageChannel();
    const worker = takeWorker();
    const welcome: Welcome = { thread, heap: heap.memory, log, board: this.board.cells, settings, reports: port2 };
    worker.postMessage(welcome, [port2]);
    const crash = new Promise<never>((_, reject) => worker.once("error", reject));
    // It surfaces in `collect`, unless the worker never joined and so did no work.
    crash.catch(() => {});
    return { thread, worker, reports: port1, crash, knownCode: new Set() };
  }
}

async function reportOf({ reports, crash }: Member): Promise<WorkerReport> {
  const [report] = await Promise.race([once(reports, "message"), crash]);
  return report;
}
