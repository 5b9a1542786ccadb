import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { failureTo } from "../files.js";
import { packagePath } from "../package.js";
import { AUDITOR, LIBRARY } from "./shim.js";

const CHANNEL_VARIABLE = "WAVESAN_CHANNEL";
/** How long a program has to end by itself once it is told to. */
const GRACE_MILLISECONDS = 2000;
/** A process may start others while it is being killed. */
const MOST_SWEEPS = 16;

/** How a program ended. `status` is as a shell gives it. */
export interface Ending {
  readonly status: number;
  readonly signal?: NodeJS.Signals;
}

export const statusOfSignal = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

export function environmentFor(standIn: string, channel: string): NodeJS.ProcessEnv {
  const before = (name: string, path: string): string => [path, process.env[name]].filter(Boolean).join(":");
  return {
    ...process.env,
    [CHANNEL_VARIABLE]: channel,
    LD_AUDIT: before("LD_AUDIT", join(standIn, AUDITOR)),
    // These two are for programs that look for the file before they load it.
    LD_LIBRARY_PATH: before("LD_LIBRARY_PATH", standIn),
    TRITON_LIBHIP_PATH: join(standIn, LIBRARY),
    PYTHONPATH: before("PYTHONPATH", packagePath("cli/exec/python")),
  };
}

/** The user's program, with all that it starts. It has this process's terminal and standard streams. */
export class Program {
  private readonly child: ChildProcess;
  private deadline: NodeJS.Timeout | undefined;

  constructor(
    private readonly command: readonly string[],
    private readonly environment: NodeJS.ProcessEnv,
  ) {
    this.child = spawn(command[0], command.slice(1), { env: environment, stdio: "inherit" });
  }

  /** No process of it is left afterwards. */
  async ending(): Promise<Ending> {
    try {
      const [code, signal] = await once(this.child, "exit");
      return signal ? { status: statusOfSignal(signal), signal } : { status: code };
    } catch (error) {
      throw failureTo("run", this.command[0], error);
    } finally {
      clearTimeout(this.deadline);
      for (let sweep = 0; sweep < MOST_SWEEPS && this.killDescendants(); sweep++);
    }
  }

  end(signal?: NodeJS.Signals): void {
    if (signal) this.child.kill(signal);
    this.deadline ??= setTimeout(() => this.child.kill("SIGKILL"), GRACE_MILLISECONDS).unref();
  }

  /** They are known by their environment, since they may have left their parents. Tells whether there were any. */
  private killDescendants(): boolean {
    const mark = `${CHANNEL_VARIABLE}=${this.environment[CHANNEL_VARIABLE]}\0`;
    let hasKilled = false;
    for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
      try {
        if (readFileSync(`/proc/${pid}/environ`).includes(mark)) hasKilled = process.kill(Number(pid), "SIGKILL");
      } catch {
        // It is another user's, or has gone.
      }
    }
    return hasKilled;
  }
}
