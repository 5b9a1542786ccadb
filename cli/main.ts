import { Command } from "commander";
import { packageVersion } from "./package.js";
import { printParts } from "./standard-output.js";

interface CommandEntry {
  readonly summary: string;
  readonly load: () => Promise<{ define(command: Command): void }>;
}

/** Only the command that is asked for is loaded. */
const COMMANDS: Readonly<Record<string, CommandEntry>> = {
  run: {
    summary: "run a kernel with every check on, and compare its results",
    load: () => import("./commands/run.js"),
  },
  exec: {
    summary: "run a HIP or Triton program as it is, on an emulated GPU",
    load: () => import("./commands/exec.js"),
  },
  compare: {
    summary: "run several builds on one input, and show where their results or findings differ",
    load: () => import("./commands/compare.js"),
  },
  fuzz: {
    summary: "compile and run random programs, and reduce each that LLVM gets wrong",
    load: () => import("./commands/fuzz.js"),
  },
  pass: {
    summary: "run compiler passes on assembly or MIR",
    load: () => import("./commands/pass.js"),
  },
  lint: {
    summary: "check every path of every function, without running it",
    load: () => import("./commands/lint.js"),
  },
  fix: {
    summary: "add the waits and wait states that assembly lacks, and keep every other line",
    load: () => import("./commands/fix.js"),
  },
  profile: {
    summary: "run on the cycle engine, and show cycles and stalls by instruction",
    load: () => import("./commands/profile.js"),
  },
  debug: {
    summary: "step waves forwards and backwards, with gdb's commands",
    load: () => import("./commands/debug.js"),
  },
  init: {
    summary: "write a launch file to fill in, from the kernel's metadata",
    load: () => import("./commands/init.js"),
  },
  info: {
    summary: "list targets, kernels, arguments and resources",
    load: () => import("./commands/info.js"),
  },
  disasm: {
    summary: "print a whole assembly file, which wavesan asm and llvm-mc both accept",
    load: () => import("./commands/disasm.js"),
  },
  asm: {
    summary: "assemble and link a code object",
    load: () => import("./commands/asm.js"),
  },
};

async function main(args: readonly string[]): Promise<void> {
  const program = new Command("wavesan")
    .description("Runs AMD GPU machine code on the CPU, and reports where it is correct only by luck.")
    .version(packageVersion())
    .enablePositionalOptions(args[0] === "exec")
    .exitOverride()
    .configureOutput({ writeOut: (text) => printParts([text]), outputError: () => {} });
  const asked = args[0] === "help" ? args[1] : args[0];
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name === asked) (await load()).define(command);
    else command.usage("[options] <file>");
  }
  await program.parseAsync(args, { from: "user" });
}

const fail = async (error: unknown): Promise<void> => (await import("./failure.js")).fail(error);

process.once("uncaughtException", (error) => fail(error).finally(() => process.exit()));

// The process ends by itself, since process.exit() would cut output that a pipe has not yet taken.
main(process.argv.slice(2)).catch(fail);
