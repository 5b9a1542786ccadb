import { Session, type SessionOptions } from "../../hip/session.js";
import { WavesanError } from "../../isa/errors.js";
import { EXIT_INTERNAL, EXIT_OF_FAILURE } from "../status.js";
import { type Ending, environmentFor, Program, statusOfSignal } from "./program.js";
import { Server } from "./server.js";
import { standInFolder } from "./shim.js";

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface Execution {
  readonly session: Session;
  readonly ending: Ending;
  /** How many processes called HIP. */
  readonly processes: number;
  /** Why wavesan ended the program. */
  readonly error?: WavesanError;
  readonly interruption?: NodeJS.Signals;
}

/** Runs a program on an emulated GPU, to its end. */
export async function execute(
  command: readonly string[],
  options: Omit<SessionOptions, "onFailure">,
): Promise<Execution> {
  const failures: unknown[] = [];
  let interruption: NodeJS.Signals | undefined;
  let program: Program | undefined;

  function onFailure(error: unknown): void {
    failures.push(error);
    server.stop(error instanceof WavesanError ? EXIT_OF_FAILURE[error.kind] : EXIT_INTERNAL);
    program?.end();
  }

  function onSignal(signal: NodeJS.Signals): void {
    program?.end(interruption ? "SIGKILL" : signal);
    interruption ??= signal;
    server.stop(statusOfSignal(signal));
  }

  const session = new Session({ ...options, onFailure });
  const standIn = await standInFolder();
  const server = new Server(session);
  for (const signal of ENDING_SIGNALS) process.on(signal, onSignal);
  let ending: Ending;
  try {
    program = new Program(command, environmentFor(standIn, await server.listen()));
    ending = await program.ending();
  } finally {
    await server.close();
    for (const signal of ENDING_SIGNALS) process.off(signal, onSignal);
  }
  const [error] = failures;
  if (error !== undefined && !(error instanceof WavesanError)) throw error;
  return { session, ending, processes: server.processes, error, interruption };
}
