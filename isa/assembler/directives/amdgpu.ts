// AMDGPU's own directives.
import { PAL_REGISTERS_NOTE, STT } from "../../code-object/elf-constants.js";
import { badInput, unsupported } from "../../errors.js";
import { aliases, type Directive, type Directives, forEachItem, type MetadataBlock } from "../assembly.js";
import { parseConstant } from "../expression.js";
import { firstWord } from "../source-lines.js";
import { parseTargetId } from "../target-id.js";
import { openKernel } from "./kernel.js";
import { readHeader } from "./kernel-header.js";

const OLDEST_VERSION = 3;
export const NEWEST_VERSION = 6;
/** The note that LLVM writes outside HSA. */
const ISA_NAME_NOTE = { owner: "AMD", type: 11 };

const target: Directive = (tokens, assembly) => {
  const stated = parseTargetId(tokens.string());
  const chosen = assembly.targetId;
  if (stated.target !== chosen.target) throw badInput(`this is for ${stated.text}, but the target is ${chosen.text}`);
  assembly.targetId = { ...stated, text: stated.text.includes(":") ? stated.text : chosen.text };
};

const metadata =
  (abi: MetadataBlock["abi"], end: string): Directive =>
  (_, assembly) => {
    const block: MetadataBlock = { abi, opening: assembly.place, lines: [] };
    assembly.metadata.push(block);
    for (let line = assembly.expander.nextLine(); line; line = assembly.expander.nextLine()) {
      if (firstWord(line) === end) return;
      block.lines.push(line);
    }
    throw badInput(`this block has no ${end}`);
  };

export const METADATA_ENDS = { hsa: ".end_amdgpu_metadata", pal: ".end_amdgpu_pal_metadata" } as const;

export const AMDGPU_DIRECTIVES: Directives = {
  ".amdgcn_target": target,
  ".amd_amdgpu_isa": (tokens, assembly) => {
    assembly.notes.push({ ...ISA_NAME_NOTE, bytes: Buffer.from(tokens.peek().text.slice(1, -1)) });
    target(tokens, assembly);
  },
  ".amdhsa_code_object_version": (tokens, assembly) => {
    const version = assembly.count(tokens);
    if (version < OLDEST_VERSION || version > NEWEST_VERSION) {
      throw unsupported(`code object version ${version} is not supported; ${OLDEST_VERSION} to ${NEWEST_VERSION} are`);
    }
    assembly.codeObjectVersion = version;
  },
  ".amdhsa_kernel": openKernel,
  ".amd_kernel_code_t": readHeader,
  ".amdgpu_hsa_kernel": (tokens, { symbols }) => {
    symbols.named(tokens.bareName()).type = STT.AMDGPU_HSA_KERNEL;
  },
  ".amdgpu_metadata": metadata("hsa", METADATA_ENDS.hsa),
  ".amdgpu_pal_metadata": metadata("pal", METADATA_ENDS.pal),
  ".amd_amdgpu_pal_metadata": (tokens, assembly) => {
    const words: number[] = [];
    forEachItem(tokens, () => words.push(Number(parseConstant(tokens, assembly.symbols))));
    assembly.notes.push({ ...PAL_REGISTERS_NOTE, bytes: new Uint8Array(Uint32Array.from(words).buffer) });
  },
  ...aliases(".hsa_code_object_version .hsa_code_object_isa .amd_amdgpu_hsa_metadata", () => {
    throw unsupported("this directive belongs to code object version 2, which is not supported; use .amdhsa_kernel");
  }),
};
