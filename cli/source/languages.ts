import { extname } from "node:path";

/** What the user's LLVM compiles. */
export type Language = "ir" | "mir" | "opencl" | "hip";

const LANGUAGES: ReadonlyMap<string, Language> = new Map([
  [".ll", "ir"],
  [".llir", "ir"],
  [".bc", "ir"],
  [".mir", "mir"],
  [".cl", "opencl"],
  [".hip", "hip"],
]);

export const languageOf = (file: string): Language | undefined => LANGUAGES.get(extname(file).toLowerCase());
