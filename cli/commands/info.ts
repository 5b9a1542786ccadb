import { type Command, Option } from "commander";
import { describe } from "../../api/describe.js";
import { infoText } from "../../report/info.js";
import { jsonParts } from "../../report/report.js";
import { addInputArguments, type InputFlags, readInput } from "../input.js";
import { printParts } from "../standard-output.js";

interface Flags extends InputFlags {
  readonly kernel?: string;
  readonly format: "text" | "json";
}

export function define(command: Command): void {
  addInputArguments(command)
    .option("--kernel <name>", "list only this kernel")
    .addOption(new Option("--format <format>", "of the list").choices(["text", "json"]).default("text"))
    .action(async (file: string, compilerFlags: string[], flags: Flags) => {
      const { program } = await readInput(file, compilerFlags, flags);
      const codeObjects = describe(program, flags.kernel);
      printParts(flags.format === "json" ? jsonParts({ codeObjects }) : [infoText(codeObjects)]);
    });
}
