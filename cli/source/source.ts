import type { WaveSize } from "../../isa/targets.js";
import type { Language } from "./languages.js";

export interface Source {
  readonly file: string;
  readonly bytes: Uint8Array;
  readonly language: Language;
  /** These come last, so they override ours. */
  readonly compilerFlags: readonly string[];
  readonly target?: string;
  readonly waveSize?: WaveSize;
  readonly includeDir?: readonly string[];
  readonly llvm?: string;
  /** Set where nothing is launched, so that the object need not describe its kernels' arguments. */
  readonly isOnlyRead?: boolean;
}

export interface Compiled {
  /** For `load`. It needs no linker. */
  readonly bytes: Uint8Array;
  /** The IR or MIR that llc read. */
  readonly compiledFrom?: string;
  /** What a function was compiled for, where that is not the target's default. An object records it only for some. */
  readonly waveSizeOf?: (name: string) => WaveSize | undefined;
}

export const textOf = ({ bytes }: Source): string => new TextDecoder().decode(bytes);
/** Keeps a tool from taking the file for a flag. */
export const pathOf = ({ file }: Source): string => (file.startsWith("-") ? `./${file}` : file);
