import { badInput } from "../../errors.js";
import { aliases, type Directive, type Directives } from "../assembly.js";
import { AMDGPU_DIRECTIVES } from "./amdgpu.js";
import { DATA_DIRECTIVES } from "./data.js";
import { isKernelSetting } from "./kernel.js";
import { SECTION_DIRECTIVES } from "./sections.js";
import { SYMBOL_DIRECTIVES } from "./symbols.js";

const ignore: Directive = (tokens) => void tokens.rest();

const fail: Directive = (tokens) => {
  throw badInput(tokens.atEnd ? "the file stops itself with an error here" : tokens.string());
};

const DIRECTIVES: Directives = {
  ...DATA_DIRECTIVES,
  ...SECTION_DIRECTIVES,
  ...SYMBOL_DIRECTIVES,
  ...AMDGPU_DIRECTIVES,
  ...aliases(".error .err .abort", fail),
  ...aliases(".warning .print", (tokens, assembly) => assembly.warn(tokens.atEnd ? "warning" : tokens.string())),
  // These serve debuggers, listings and the linking of several files.
  ...aliases(".file .loc .loc_label .line .ident .addrsig .addrsig_sym .cg_profile .no_dead_strip", ignore),
};

const OPENINGS: Readonly<Record<string, string>> = {
  ".endm": ".macro",
  ".endmacro": ".macro",
  ".endr": ".rept",
  ".end_amdhsa_kernel": ".amdhsa_kernel",
  ".end_amd_kernel_code_t": ".amd_kernel_code_t",
  ".end_amdgpu_metadata": ".amdgpu_metadata",
  ".end_amdgpu_pal_metadata": ".amdgpu_pal_metadata",
};

/** `name` is in lower case and starts with a dot. */
export function directiveNamed(name: string): Directive {
  if (name in DIRECTIVES) return DIRECTIVES[name];
  if (name.startsWith(".cfi_")) return ignore;
  if (name in OPENINGS) throw badInput(`${name} has no ${OPENINGS[name]}`);
  throw badInput(isKernelSetting(name) ? `${name} is outside any .amdhsa_kernel block` : `unknown directive ${name}`);
}
