// The parts of a JSON report that are compared. Other keys are passed over, and what version 0.1 lacks is optional.
import * as z from "zod/mini";
import { readDocument } from "../../api/json/document.js";
import { quoted } from "../../api/wording.js";
import { badInput } from "../../isa/errors.js";

const HOW_TO_WRITE = "write one with `wavesan profile --format json`";

const amount = z.number().check(z.minimum(0), z.maximum(Number.MAX_SAFE_INTEGER));
const whole = z.int().check(z.minimum(0));
const listOf = <Item extends z.ZodMiniType>(item: Item) => z.readonly(z.array(item));

const lineSchema = z.object({
  file: z.string(),
  line: whole,
  text: z.optional(z.string()),
  runs: amount,
  cost: amount,
});

const loopSchema = z.object({
  number: whole,
  parent: z.optional(whole),
  depth: whole,
  head: whole,
  file: z.optional(z.string()),
  line: z.optional(whole),
  trips: amount,
  cycles: amount,
  cyclesPerTrip: amount,
});

const profileSchema = z.object({
  kernel: z.string(),
  cycles: amount,
  waves: whole,
  sample: z.optional(z.object({ groups: whole, ofGroups: whole })),
  waveCycles: amount,
  computeUnits: whole,
  occupancy: z.object({ wavesPerSimd: amount, achieved: amount }),
  stalls: z.record(z.string(), amount),
  lines: listOf(lineSchema),
  loops: z.optional(listOf(loopSchema)),
  limit: z.optional(z.object({ by: z.string(), sentence: z.string() })),
  pipes: z.optional(z.record(z.string(), z.object({ share: amount }))),
});

const reportSchema = z.object({
  target: z.optional(z.string()),
  error: z.optional(z.string()),
  expectations: z.optional(listOf(z.object({ passed: z.boolean() }))),
  profiles: z.optional(listOf(profileSchema)),
});

export type ComparedLine = z.infer<typeof lineSchema>;
export type ComparedLoop = z.infer<typeof loopSchema>;
export type ComparedProfile = z.infer<typeof profileSchema>;
/** Today's `Report` is one too. */
export type ComparedReport = z.infer<typeof reportSchema>;

export function readBaseline(source: Uint8Array, fileName: string): ComparedReport {
  if (source.length === 0) {
    throw badInput(`the baseline ${fileName} is empty; a shell empties the file after ">" before the command starts`);
  }
  const report = readDocument(reportSchema, source, fileName).value;
  if (report.profiles?.length) return report;
  const why = report.error === undefined ? "" : `, as its run failed with ${quoted(report.error)}`;
  throw badInput(`the baseline ${fileName} has no profiles${why}; ${HOW_TO_WRITE}`);
}
