export type { AssembleOptions, IncludedFile, Origin, Program, Statement } from "./statement.js";
