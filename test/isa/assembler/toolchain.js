import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const SHARED = "../shared";
/** Tests take every Nth of their slow inputs. `ASSEMBLER_STRIDE=1` takes all. */
export const sampled = (items, stride) =>
  items.filter((_, index) => index % Number(process.env.ASSEMBLER_STRIDE ?? stride) === 0);

export const sharedFiles = (folders, pattern) =>
  folders.flatMap((folder) =>
    readdirSync(join(SHARED, folder), { recursive: true })
      .filter((name) => pattern.test(name))
      .map((name) => join(SHARED, folder, name))
      .sort(),
  );

export const runTool = (tool, args, input) =>
  execFileSync(tool, args, { input, timeout: 60_000, maxBuffer: 2 ** 30, stdio: "pipe" });

/** Builds with llvm-mc and ld.lld, for the target that the text names. */
export function buildWithLlvm(source, waveSize, { isLinked = true } = {}) {
  const [, triple, processor, features] = /"(amdgcn-\w*-\w*)-\w*-(gfx[\w-]+)(.*)"/.exec(source);
  const attributes = [...features.matchAll(/:(\w+)([+-])/g)].map(([, name, sign]) => sign + name);
  const flags = [`-triple=${triple}`, `-mcpu=${processor}`, `-mattr=${[...attributes, `+wavefrontsize${waveSize}`]}`];
  const folder = mkdtempSync(join(tmpdir(), "wavesan-"));
  const [object, linked] = ["a.o", "a.hsaco"].map((name) => join(folder, name));
  try {
    runTool("llvm-mc-22", [...flags, "-filetype=obj", "-o", object], source);
    if (isLinked) runTool("ld.lld-22", ["-shared", object, "-o", linked]);
    return readFileSync(isLinked ? linked : object);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
