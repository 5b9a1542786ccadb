// Where `lint --strict` and llc-22 disagree about a sequence.
import { lint, load } from "#api/index.js";
import { targetNamed } from "#isa/targets.js";

const PADDING = /^(s_nop|s_waitcnt_depctr|s_wait_alu|s_setprio|v_nop|v_mov_b32_e32 (v\d+), \2$|s_mov_b64 vcc, vcc)/;
const WAIT_FIELD = /(vdst:(?!15)|vsrc:(?=0))(\d+)/;
const ALU_COUNTER = /vdst|vsrc|va_sdst|va_vcc|sa_sdst/g;
const COUNTER_WAIT = /^s_wait\w*cnt /;

/** What stands in the place of a line once llc's work on it is undone, or made one wait state shorter. */
function undone({ text, given }) {
  if (WAIT_FIELD.test(text)) return [text.replace(WAIT_FIELD, (_, name, count) => `${name}${Number(count) + 1}`)];
  if (given !== undefined) return given === text || COUNTER_WAIT.test(text) ? undefined : [given];
  if (!PADDING.test(text)) return undefined;
  const count = Number(/^s_nop (\d+)/.exec(text)?.[1] ?? 0);
  return count > 0 ? [`s_nop ${count - 1}`] : [];
}

const textsOf = (listing) => listing.map(({ text }) => text);

/** The padded code, once for each thing that llc did, without that one. */
function weakeningsOf(listing) {
  const padded = textsOf(listing);
  return listing.flatMap((line, at) => {
    const replacement = undone(line);
    if (!replacement) return [];
    const place = { before: padded.slice(0, at), added: line.text, given: line.given, after: padded.slice(at + 1) };
    return [{ listing, place, lines: padded.toSpliced(at, 1, ...replacement) }];
  });
}

function vgprsNamedIn(text, prefix) {
  const numbers = [...text.matchAll(new RegExp(`\\b${prefix}(?:\\[\\d+:)?(\\d+)`, "g"))].map(([, number]) =>
    Number(number),
  );
  return Math.max(-1, ...numbers) + 1;
}

/** A kernel that has just the VGPRs that it names. */
function kernelOf(lines, name, { targetId, waveSize }) {
  const { accumulators, defaultWaveSize } = targetNamed(targetId);
  const body = lines.join("\n").replaceAll("LBB_", `L${name}_`);
  const vgprs = 4 * Math.ceil(Math.max(1, vgprsNamedIn(body, "v")) / 4);
  const agprs = vgprsNamedIn(body, "a");
  return `.text
    .p2align 8
    .type ${name},@function
    ${name}:
    ${body}
    .rodata
    .p2align 6
    .amdhsa_kernel ${name}
    .amdhsa_next_free_vgpr ${accumulators === "unified" ? vgprs + agprs : Math.max(vgprs, agprs)}
    .amdhsa_next_free_sgpr 32
    ${accumulators === "unified" ? `.amdhsa_accum_offset ${vgprs}` : ""}
    ${defaultWaveSize === 32 ? `.amdhsa_wavefront_size32 ${Number(waveSize === 32)}` : ""}
    .end_amdhsa_kernel
  `;
}

/** The findings in each listing. */
async function findingsIn(listings, mode) {
  if (listings.length === 0) return [];
  const source = listings.map((lines, at) => kernelOf(lines, `f${at}`, mode)).join("");
  const program = await load(source, { target: mode.targetId, waveSize: mode.waveSize });
  const { findings, skipped } = await lint(program, { checks: ["wait-states"], strict: true });
  if (skipped.length > 0) throw new Error(`${skipped[0].name}: ${skipped[0].reason}`);
  const found = listings.map(() => []);
  for (const finding of findings) found[Number(finding.at.function.slice(1))].push(finding);
  return found;
}

/** The code without any padding. It keeps the counter waits, and whatever else llc has put in for other ends. */
const bareOf = (listing) => listing.flatMap(({ text, given }) => given ?? (PADDING.test(text) ? [] : text));

/** LLVM's passes do not see each other's waits, so one wait for the ALU may cover for another. */
function isAskedFor(added, findingsInBare) {
  const counters = added.match(ALU_COUNTER) ?? [];
  return findingsInBare.some(({ fix }) => counters.some((counter) => fix.includes(counter)));
}

/**
 * `alarms` are findings in the padded code. `misses` are additions by llc whose removal brings no finding. Code with an
 * alarm is not searched for misses, since lint goes on as if each hazard had been cured.
 */
export async function differencesIn(listings, mode) {
  const padded = listings.map(textsOf);
  const inPadded = await findingsIn(padded, mode);
  const weakened = listings.filter((_, at) => inPadded[at].length === 0).flatMap(weakeningsOf);
  const inWeakened = await findingsIn(
    weakened.map(({ lines }) => lines),
    mode,
  );
  const unreported = weakened.filter((_, at) => inWeakened[at].length === 0);
  const inBare = await findingsIn(
    unreported.map(({ listing }) => bareOf(listing)),
    mode,
  );
  return {
    alarms: padded.flatMap((lines, at) => inPadded[at].map((finding) => ({ finding, lines }))),
    misses: unreported.filter(({ place }, at) => !isAskedFor(place.added, inBare[at])).map(({ place }) => place),
    additions: weakened.length,
  };
}
