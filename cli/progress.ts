import type { RunOptions } from "../api/run-options.js";
import type { Progress } from "../emulator/device/options.js";

const QUIET_MILLISECONDS = 1000;
const REDRAW_MILLISECONDS = 200;
export const CLEAR_LINE = "\r\x1b[K";

export type Watch = Required<Pick<RunOptions, "signal" | "onProgress">>;

function progressLine({ groupsDone, groups, instructions }: Progress): string {
  const percent = Math.floor((100 * groupsDone) / groups);
  return `${percent}%: ${groupsDone} of ${groups} work-groups, ${(instructions / 1e6).toFixed(1)} million instructions`;
}

/** Shows a long run's progress on a terminal. The first Ctrl-C aborts the signal, and a second ends the process. */
export async function watched<T>(work: (watch: Watch) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  let nextDraw = performance.now() + QUIET_MILLISECONDS;
  let isDrawn = false;

  function onProgress(progress: Progress): void {
    if (performance.now() < nextDraw || !process.stderr.isTTY) return;
    process.stderr.write(CLEAR_LINE + progressLine(progress));
    nextDraw = performance.now() + REDRAW_MILLISECONDS;
    isDrawn = true;
  }

  process.once("SIGINT", abort);
  try {
    return await work({ signal: controller.signal, onProgress });
  } finally {
    process.off("SIGINT", abort);
    if (isDrawn) process.stderr.write(CLEAR_LINE);
  }
}
