import { spawnSync } from "node:child_process";
import { devNull } from "node:os";
import { type Build, DEFAULT_TARGETS, llcFlagsOf } from "../../fuzz/builds.js";
import type { Compiled } from "../../fuzz/judge.js";
import { badInput } from "../../isa/errors.js";
import { targetNamed } from "../../isa/targets.js";
import { placeOfCrash, runTool } from "../source/llvm.js";

export interface Llc {
  readonly path: string;
  /** The user's own, for every build. */
  readonly flags: readonly string[];
}

const TIMEOUT_SECONDS = 60;
const MAX_OUTPUT_BYTES = 2 ** 26;
const DECLINED_BY_GLOBAL_ISEL = /LLVM ERROR: unable to (legalize|translate|map|lower)/;
const COMPLAINT = /(?:\*\*\* Bad machine code: .*|LLVM ERROR: .*|error: .*|Assertion .*|UNREACHABLE .*)/;
const PLACE_IN_IR = /<unknown>:0:0: |in function .*?\): | \(in function.*| in function '.*'/g;
/** The instruction after "cannot select: ", with its opcode captured. */
const UNSELECTED = /(?<=select: )(?:.*? = )?(?:(?:nuw|nsw|exact|disjoint|nneg|inbounds|nusw) )*([\w:]+).*/;

export const flagsFor = ({ flags }: Llc, build: Build): string[] => [...llcFlagsOf(build), ...flags];

/** Without the operands and numbers, which differ between two programs with one fault. */
const gistOf = (complaint: string): string => complaint.replace(UNSELECTED, "$1").replace(/\b\d+\b/g, "N");

function crashIn(log: string, ending: string, { usesGlobalIsel }: Build): Compiled {
  const complaint = COMPLAINT.exec(log)?.[0].replace(PLACE_IN_IR, "") ?? ending;
  const place = placeOfCrash(log);
  const selector = usesGlobalIsel ? ", with GlobalISel" : "";
  return { kind: "crash", cause: gistOf(complaint) + place + selector, detail: complaint + place };
}

export function compileWith(llc: Llc, ir: string, build: Build): Compiled {
  const args = [`-mcpu=${build.target}`, "-filetype=obj", ...flagsFor(llc, build)];
  // Names for a stack trace take longer than a thousand programs do.
  const env = { ...process.env, LLVM_DISABLE_SYMBOLIZATION: "1" };
  const options = { input: ir, env, timeout: TIMEOUT_SECONDS * 1000, maxBuffer: MAX_OUTPUT_BYTES };
  const { status, signal, stdout, stderr, error } = spawnSync(llc.path, args, options);
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === "ETIMEDOUT") return crashIn("", `no end in ${TIMEOUT_SECONDS} s`, build);
  // Ctrl-C reaches the compiler too.
  if (signal === "SIGINT") return { kind: "declined" };
  if (error && status === null && signal === null) throw badInput(`cannot run ${llc.path}: ${error.message}`);
  if (status === 0) return { kind: "code", bytes: stdout };
  const log = stderr.toString();
  if (build.usesGlobalIsel && DECLINED_BY_GLOBAL_ISEL.test(log)) return { kind: "declined" };
  return crashIn(log, signal ?? `exit status ${status}`, build);
}

/** Those that were asked for, or else the default ones that this llc knows. It also tries the user's flags once. */
export function targetsFor({ path, flags }: Llc, asked: readonly string[] | undefined): readonly string[] {
  const triple = "-mtriple=amdgcn-amd-amdhsa";
  const withFeature = asked?.find((name) => name.includes(":"));
  if (withFeature) throw badInput(`--target ${withFeature} has a feature; give it after --, as in -mattr=+xnack`);
  const help = spawnSync(path, [triple, "-mcpu=help"], { input: "", encoding: "utf8" });
  const isKnown = (name: string): boolean => `${help.stdout}${help.stderr}`.includes(` ${name} `);
  const targets = asked?.map((name) => targetNamed(name).name) ?? DEFAULT_TARGETS.filter(isKnown);
  runTool(path, [triple, `-mcpu=${targets[0] ?? DEFAULT_TARGETS[0]}`, ...flags, devNull, "-o", "-"]);
  const unknown = targets.length > 0 ? targets.find((name) => !isKnown(name)) : DEFAULT_TARGETS[0];
  if (unknown) throw badInput(`${path} does not list the processor ${unknown}`);
  return targets;
}
