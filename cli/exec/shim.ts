// Builds the stand-in for libamdhip64 with the system's C compiler, and keeps it in the user's cache.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { NOTED_CALLS } from "../../hip/code/registry.js";
import { SYMBOL_VERSIONS, SYMBOLS } from "../../hip/symbols.js";
import { badInput, unsupported } from "../../isa/errors.js";
import { failureTo } from "../files.js";
import { packagePath } from "../package.js";
import { STUB_BYTES } from "./frames.js";

const HIP_VERSIONS = [5, 6, 7];
export const LIBRARY = "libamdhip64.so";
export const AUDITOR = "redirect.so";
/** These are written in C. */
const OWN_FUNCTIONS = ["__hipPushCallConfiguration", "__hipPopCallConfiguration"];

/** It calls a C function with the stub's number, the argument registers and the caller's stack. */
const gateTo = (callee: string): string => `
to_${callee}:
  .cfi_startproc
  sub $56, %rsp
  .cfi_adjust_cfa_offset 56
  ${["rdi", "rsi", "rdx", "rcx", "r8", "r9"].map((register, index) => `mov %${register}, ${8 * index}(%rsp)`).join("\n  ")}
  mov %r11, %rdi
  mov %rsp, %rsi
  lea 56(%rsp), %rdx
  call wavesan_${callee}
  add $56, %rsp
  .cfi_adjust_cfa_offset -56
  ret
  .cfi_endproc`;

function stubOf(name: string, number: number): string {
  const body = `.globl ${name}\n.type ${name}, @function\n${name}: mov $${number}, %r11d
    jmp to_${NOTED_CALLS.includes(name) ? "note" : "forward"}`;
  return `.org wavesan_stubs + ${number * STUB_BYTES}\n${OWN_FUNCTIONS.includes(name) ? "" : body}`;
}

function sourcesOf(): Record<string, string> {
  const own = (name: string): string => fs.readFileSync(packagePath(`cli/exec/shim/${name}`), "utf8");
  const stubs = [
    ".text",
    gateTo("note"),
    gateTo("forward"),
    ".globl wavesan_stubs",
    ".hidden wavesan_stubs",
    "wavesan_stubs:",
  ];
  const versions = [...SYMBOL_VERSIONS].map(([version, names]) => `${version} { global: ${names.join("; ")}; };`);
  return {
    "forward.c": own("forward.c"),
    "redirect.c": own("redirect.c"),
    "stubs.s": [...stubs, ...SYMBOLS.map(stubOf), '.section .note.GNU-stack, "", @progbits\n'].join("\n"),
    "versions.map": versions.join("\n"),
  };
}

async function compile(folder: string, args: readonly string[]): Promise<void> {
  const [compiler, ...flags] = (process.env.CC?.trim() || "cc").split(/\s+/);
  try {
    await promisify(execFile)(compiler, [...flags, "-O1", "-shared", "-fPIC", ...args], { cwd: folder });
  } catch (error) {
    const { code, stderr } = error as NodeJS.ErrnoException & { stderr: string };
    const need = "wavesan exec needs a C compiler, once, to build its stand-in for libamdhip64";
    if (code === "ENOENT") throw badInput(`${need}. There is no ${compiler}: install gcc or clang, or set CC`);
    throw badInput(`${need}. ${compiler} failed:\n${stderr.trim()}`);
  }
}

/** `home` is where it will be moved to. */
async function build(folder: string, home: string, sources: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(sources)) fs.writeFileSync(join(folder, name), text);
  const libraries = HIP_VERSIONS.map((version) => {
    const name = `${LIBRARY}.${version}`;
    const linking = [`-Wl,-soname,${name},--version-script=versions.map,-z,nodelete,-z,now`, "-pthread", "-ldl"];
    return ["-o", name, `-DHIP_MAJOR=${version}`, "forward.c", "stubs.s", ...linking];
  });
  const auditor = [
    "-o",
    AUDITOR,
    "-D_GNU_SOURCE",
    `-DFOLDER=${JSON.stringify(home)}`,
    "-nostdlib",
    "-fno-stack-protector",
    "redirect.c",
  ];
  for (const args of [auditor, ...libraries]) await compile(folder, args);
  fs.symlinkSync(`${LIBRARY}.${HIP_VERSIONS.at(-1)}`, join(folder, LIBRARY));
}

/** Gives the folder of the libraries. Several runs may build them at once; the first to finish wins. */
export async function standInFolder(): Promise<string> {
  if (process.platform !== "linux" || process.arch !== "x64") throw unsupported("wavesan exec needs Linux on x86-64");
  const sources = sourcesOf();
  const cache = resolve(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "wavesan");
  // The auditor has its folder compiled in.
  const home = join(
    cache,
    `hip-${createHash("sha256")
      .update(JSON.stringify([cache, sources]))
      .digest("hex")
      .slice(0, 16)}`,
  );
  if (home.includes(":"))
    throw badInput(`the dynamic linker cannot load from ${cache}, whose name has a colon; set XDG_CACHE_HOME`);
  if (fs.existsSync(home)) return home;
  let folder: string | undefined;
  try {
    fs.mkdirSync(dirname(home), { recursive: true });
    folder = fs.mkdtempSync(`${home}-`);
    await build(folder, home, sources);
    fs.renameSync(folder, home);
  } catch (error) {
    if (!fs.existsSync(home))
      throw "syscall" in (error as Error)
        ? failureTo("write", `${cache} (set XDG_CACHE_HOME to move it)`, error)
        : error;
  } finally {
    if (folder) fs.rmSync(folder, { recursive: true, force: true });
  }
  return home;
}
