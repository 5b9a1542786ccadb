import { descriptorText } from "../../support/descriptor.js";

/** Assembly for a kernel `k` and, after it, any functions. Statements are separated by ";". */
export function program(target, body, { functions = {}, descriptor = {} } = {}) {
  const lines = (text) => text.split(/\s*;\s*/).join("\n");
  const fields = {
    next_free_vgpr: 64,
    next_free_sgpr: 48,
    ...(/90a|94|95/.test(target) && { accum_offset: 32 }),
    ...descriptor,
  };
  const define = ([name, text]) => `.p2align 8\n.type ${name},@function\n${name}:\n${lines(text)}\n`;
  return `.amdgcn_target "amdgcn-amd-amdhsa--${target}"
.text
.globl k
${Object.entries({ k: body, ...functions })
  .map(define)
  .join("")}
${descriptorText(fields)}
`;
}

/** The statements of `k`, as `program` takes them. */
export function bodyOf(assembly) {
  const [, body] = /^k:\s*(.*?)\s*^\s*\.(rodata|p2align)/ms.exec(assembly);
  return body.split(/\s*\n\s*/).join("; ");
}

export const load = (register) => `global_load_dword v${register}, v0, s[0:1]`;
export const use = (register) => `v_mov_b32 v9, v${register}`;
export const STORE = "global_store_dword v0, v0, s[0:1]";
export const CALL =
  "s_getpc_b64 s[4:5]; s_add_u32 s4, s4, f@rel32@lo+4; s_addc_u32 s5, s5, f@rel32@hi+12; s_swappc_b64 s[30:31], s[4:5]";
export const RETURN = "s_setpc_b64 s[30:31]";
