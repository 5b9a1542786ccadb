// Each failure is a file of IR and a launch file. Their name comes from their contents, so no run replaces another's.
import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Reduced } from "../../fuzz/tasks.js";
import { printable } from "../../report/phrases.js";
import { failureTo } from "../files.js";
import { writeOutput } from "../output.js";
import { commandLine } from "../shell-words.js";
import { flagsFor, type Llc } from "./llc.js";

const HASH_DIGITS = 8;

function launchText({ launch: { args = [], ...rest } }: Reduced): string {
  const entries = Object.entries(rest).map(([key, value]) => `  "${key}": ${JSON.stringify(value)},\n`);
  return `{\n${entries.join("")}  "args": [${args.map((one) => `\n    ${JSON.stringify(one)}`).join(",")}\n  ]\n}\n`;
}

export class CaseFiles {
  /** The paths that this run has made, without their extensions. */
  private readonly own = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly llc: Llc,
    private readonly llvm?: string,
  ) {
    try {
      mkdirSync(folder, { recursive: true });
      accessSync(folder, constants.W_OK);
    } catch (error) {
      throw failureTo("write", folder, error);
    }
  }

  /** The path of a failure's files, without their extensions. */
  stemOf(failure: Reduced, folder = this.folder): string {
    const { symptom, ir, launch, build } = failure;
    const contents = JSON.stringify([ir, launch, build, failure.detail, this.llc]);
    const hash = createHash("sha256").update(contents).digest("hex").slice(0, HASH_DIGITS);
    return join(folder, `${symptom.replaceAll(" ", "-")}-${hash}`);
  }

  commandFor(failure: Reduced, folder = this.folder): string {
    const stem = this.stemOf(failure, folder).replace(/^-/, "./-");
    const compiler = this.llvm === undefined ? [] : ["--llvm", resolve(this.llvm)];
    const flags = ["--target", failure.build.target, "--launch", `${stem}.json`, ...compiler];
    return commandLine(["wavesan", "run", `${stem}.ll`, ...flags, "--", ...flagsFor(this.llc, failure.build)]);
  }

  write(failure: Reduced): void {
    const stem = this.stemOf(failure);
    // The user may have edited what an earlier run left.
    if (existsSync(`${stem}.ll`)) return;
    const comments = [`${failure.symptom}: ${failure.detail}`, this.commandFor(failure, "")];
    const head = comments.map((comment) => `; ${printable(comment).replaceAll("\n", " ")}\n`);
    writeOutput({ path: `${stem}.json`, flag: "--out" }, [launchText(failure)]);
    writeOutput({ path: `${stem}.ll`, flag: "--out" }, [...head, failure.ir]);
    this.own.add(stem);
  }

  remove(failure: Reduced): void {
    const stem = this.stemOf(failure);
    if (this.own.delete(stem)) for (const extension of [".ll", ".json"]) rmSync(stem + extension, { force: true });
  }
}
