// The entry point of a worker thread: it takes work-groups from the board until there are none, and reports once.
import { parentPort, workerData } from "node:worker_threads";
import { loadInstructionSet } from "../../isa/encoding/index.js";
import { WavesanError } from "../../isa/errors.js";
import { Restart } from "../hints.js";
import { Machine } from "../machine.js";
import { loadRunner } from "../runners.js";
import { type Runner, SLICE } from "../scheduler.js";
import { Heap } from "../state/heap.js";
import { Board } from "./board.js";
import { type Assignment, shareOf, type WorkerReport } from "./messages.js";
import { StandstillTimer } from "./standstill.js";

function work(runner: Runner, board: Board, { options, isLastDispatch }: Assignment): Partial<WorkerReport> {
  const timer = new StandstillTimer();
  try {
    while (!board.isStopped) {
      const { groupsDone } = runner;
      const standing = runner.advance(SLICE, options.maxInstructions);
      board.addGroupsDone(runner.groupsDone - groupsDone);
      if (standing === "finished") break;
      timer.note(standing);
    }
    if (!isLastDispatch) runner.clearSlots();
    return {};
  } catch (thrown) {
    board.stop();
    if (thrown instanceof Restart) return { restart: thrown.hints };
    if (thrown instanceof WavesanError) return { error: { kind: thrown.kind, message: thrown.message } };
    throw thrown;
  }
}

async function serve(assignment: Assignment): Promise<void> {
  const { code, functions, dispatch, options } = assignment;
  const [instructionSet, createRunner] = await Promise.all([
    loadInstructionSet(code.target),
    loadRunner(options.engine),
  ]);
  const board = new Board(assignment.board, dispatch);
  if (!board.join(assignment.thread)) return;
  const functionAt = (address: number) =>
    functions.findLast((one) => one.address <= address && address < one.address + one.size);
  const machine = new Machine({
    ...assignment,
    code: { ...code, functionAt, sourceAt: () => [] },
    dispatch: { ...dispatch, argumentBytes: () => new Uint8Array() },
    heap: new Heap(assignment.memory),
    instructionSet,
  });
  const runner = createRunner(machine, board.nextGroup, options);
  const ending = work(runner, board, assignment);
  parentPort?.postMessage({ ...shareOf(machine, runner), ...ending } satisfies WorkerReport);
}

parentPort?.once("message", serve);
if (workerData.isOnStandby) loadRunner("jit").then(() => parentPort?.postMessage(undefined));
