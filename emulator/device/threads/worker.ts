// The entry point of a worker thread. It serves one device: for each assignment, it takes work-groups from the board
// until there are none, and reports once.

import { on } from "node:events";
import { parentPort, workerData } from "node:worker_threads";
import type { CodeSymbol } from "../../../isa/code-object/types.js";
import { loadInstructionSet } from "../../../isa/encoding/index.js";
import { noContests } from "../../checks/contests.js";
import { loadEngine } from "../../engines/index.js";
import { SLICE } from "../../engines/runner.js";
import type { Region } from "../../memory/address-space.js";
import { Memory } from "../../memory/memory.js";
import { Heap } from "../../state/heap.js";
import { Core, type Shift } from "../core.js";
import { LoadedCode } from "../loaded-code.js";
import { failureOf, type Share } from "../outcome.js";
import { Board } from "./board.js";
import type { Assignment, SentCode, Welcome, WorkerReport } from "./messages.js";
import { StandstillTimer } from "./standstill.js";

/** What only the main thread has. No shader runs here. */
const noBuffers = (name: string): never => {
  throw new Error(`a worker cannot look up ${name}`);
};

class Helper {
  private readonly board: Board;
  /** By the index of their image. */
  private readonly codes = new Map<number, { code: LoadedCode; reported: Set<number> }>();

  constructor(
    private readonly welcome: Welcome,
    private readonly core: Core,
  ) {
    this.board = new Board(welcome.board);
  }

  async serve(assignment: Assignment): Promise<void> {
    const { thread, reports } = this.welcome;
    const { stamp, image, launch, dispatch } = assignment;
    if (assignment.code) await this.load(assignment.code, image);
    const known = this.codes.get(image.index);
    if (!known || !this.board.takeSeat(thread, stamp, dispatch)) return;
    this.core.memory.regions.forget();
    const argumentBytes = (): Uint8Array => new Uint8Array();
    const view = {
      ...launch,
      dispatch: { ...dispatch, argumentBytes },
      extentOf: noBuffers,
      thread,
      newlyContested: noContests(),
    };
    const shift = this.core.begin(known.code, view, this.board.nextGroup);
    const share = this.work(shift, assignment.maxInstructions);
    const executed = shift.machine.sites.addresses.filter((address) => !known.reported.has(address));
    for (const address of executed) known.reported.add(address);
    reports.postMessage({ ...share, executed } satisfies WorkerReport);
  }

  private async load(sent: SentCode, image: Region): Promise<void> {
    const functionAt = (address: number): CodeSymbol | undefined =>
      sent.functions.findLast((one) => one.address <= address && address < one.address + one.size);
    const object = { ...sent, functionAt, sourceAt: () => [] };
    const code = new LoadedCode(object, await loadInstructionSet(sent.target), image, this.core);
    this.codes.set(image.index, { code, reported: new Set() });
  }

  private work({ runner, end }: Shift, maxInstructions: number): Share {
    const { board } = this;
    const timer = new StandstillTimer();
    try {
      while (!board.isStopped) {
        const { groupsDone } = runner;
        const standing = runner.advance(SLICE, maxInstructions);
        board.addGroupsDone(runner.groupsDone - groupsDone);
        if (standing === "finished") return end(true);
        timer.note(standing);
      }
      return end(false);
    } catch (thrown) {
      board.stop();
      return { ...end(false), failure: failureOf(thrown) };
    }
  }
}

async function serveDevice(messages: AsyncIterable<unknown[]>): Promise<void> {
  let helper: Helper | undefined;
  for await (const [message] of messages) {
    if (helper) await helper.serve(message as Assignment);
    else helper = await hired(message as Welcome);
  }
}

async function hired(welcome: Welcome): Promise<Helper> {
  const { heap, log, settings } = welcome;
  return new Helper(welcome, new Core(new Memory(new Heap(heap), log), settings, await loadEngine(settings.engine)));
}

if (parentPort) serveDevice(on(parentPort, "message"));
if (workerData.isOnStandby) loadEngine("jit").then(() => parentPort?.postMessage(undefined));
