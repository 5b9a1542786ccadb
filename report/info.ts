import type { CodeObjectInfo, KernelInfo } from "../api/describe.js";
import { describeArgument } from "../api/launch/arguments.js";
import { counted } from "../api/wording.js";
import { printable } from "./phrases.js";

function resourcesOf(kernel: KernelInfo): string {
  const { waveSize, vgprs, agprs, sgprs, ldsBytes, scratchBytes, usesDynamicStack } = kernel;
  const parts = [
    `wave${waveSize}`,
    counted(vgprs, "VGPR"),
    agprs && counted(agprs, "AGPR"),
    sgprs !== undefined && counted(sgprs, "SGPR"),
    `${ldsBytes} bytes of LDS`,
    `${scratchBytes} bytes of scratch per lane${usesDynamicStack ? " and a dynamic stack" : ""}`,
  ];
  return parts.filter(Boolean).join(", ");
}

function kernelLines(kernel: KernelInfo): string[] {
  const { name, plainName, stage, args = [], requiredGroupSize, maxGroupSize } = kernel;
  const groups = requiredGroupSize
    ? `exactly ${requiredGroupSize.join(" x ")}`
    : maxGroupSize && `up to ${maxGroupSize}`;
  const details = [
    plainName !== name && `symbol ${name}`,
    resourcesOf(kernel),
    groups && `groups of ${groups} work-items`,
    ...args.map(
      (arg, index) => `arg ${index}: ${describeArgument(arg)} (offset ${arg.offset}, ${counted(arg.size, "byte")})`,
    ),
  ];
  return [
    `${stage ? `${stage} shader` : "kernel"} ${plainName}`,
    ...details.filter(Boolean).map((line) => `  ${line}`),
  ];
}

function objectText({ name, target, supported, kernels, functions, globals }: CodeObjectInfo): string {
  const lines = [
    ...kernels.flatMap(kernelLines),
    ...functions.map((symbol) => `function ${symbol}`),
    ...globals.map((variable) => `global ${variable.name} (${counted(variable.size, "byte")})`),
  ];
  return [`${name}: ${target}${supported ? "" : " (not supported)"}`, ...lines.map((line) => `  ${line}`)].join("\n");
}

export const infoText = (objects: readonly CodeObjectInfo[]): string =>
  printable(`${objects.map(objectText).join("\n\n")}\n`);
