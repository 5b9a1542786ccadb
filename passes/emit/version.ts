import { unsupported } from "../../isa/errors.js";
import type { MachineModule } from "../ir/module.js";
import { type IrModule, metadataItems } from "../llvm-ir/module.js";

const DEFAULT_VERSION = 6;
const OLDEST_VERSION = 4;

export function codeObjectVersion(ir: IrModule): number {
  const flags = metadataItems(ir, "llvm.module.flags").map((node) => metadataItems(ir, node));
  const flag = flags.find(([, name]) => name === "amdhsa_code_object_version");
  const version = flag ? Number(flag[2]) / 100 : DEFAULT_VERSION;
  if (version >= OLDEST_VERSION) return version;
  throw unsupported(`MIR for code object version ${version} cannot be written as assembly; versions 4 to 6 can`);
}

/** Version 4 has fewer hidden arguments, and cannot ask the runtime for a dynamic stack. */
export const isVersion4 = ({ abi, source }: MachineModule): boolean =>
  abi === "hsa" && source?.kind === "mir" && codeObjectVersion(source.ir) === OLDEST_VERSION;
