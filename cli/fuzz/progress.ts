import { counted } from "../../api/wording.js";
import { CLEAR_LINE } from "../progress.js";
import type { Campaign } from "./campaign.js";

const MILLISECONDS_ON_TERMINAL = 250;
const MILLISECONDS_IN_LOG = 5000;

/** A terminal gets one line that changes, and a log a line now and then. Gives the function that ends it. */
export function showProgress(campaign: Campaign, count: number): () => void {
  const { stderr } = process;
  const start = performance.now();
  function draw(): void {
    const { programs } = campaign.totals;
    const done = Number.isFinite(count) ? `${programs} of ${counted(count, "program")}` : counted(programs, "program");
    const seconds = ((performance.now() - start) / 1000).toFixed(0);
    const line = `${done}, ${counted(campaign.failures.length, "distinct failure")}, ${seconds} s`;
    stderr.write(stderr.isTTY ? CLEAR_LINE + line : `${line}\n`);
  }
  const timer = setInterval(draw, stderr.isTTY ? MILLISECONDS_ON_TERMINAL : MILLISECONDS_IN_LOG);
  draw();
  return () => {
    clearInterval(timer);
    if (stderr.isTTY) stderr.write(CLEAR_LINE);
  };
}
