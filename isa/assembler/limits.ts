const MIB = 1024 * 1024;

/** Characters of one source file. */
export const MAX_SOURCE_SIZE = 64 * MIB;
export const MAX_SOURCE_LINES = 2_000_000;
/** Characters of one line, after macro arguments are put in. */
export const MAX_LINE_LENGTH = 4 * MIB;
/** Macros, repeats and includes inside each other. */
export const MAX_NESTING = 256;
export const MAX_PARAMETERS = 256;
/** Lines that all macros, repeats and includes produce together. */
export const MAX_EXPANDED_LINES = 1_000_000;
/** Characters of those lines. */
export const MAX_EXPANDED_SIZE = 64 * MIB;
/** Levels of one expression, with those of the symbols that it uses. */
export const MAX_EXPRESSION_DEPTH = 1000;
/** Bytes of the code object, without sections that hold only zeros (`.bss`). */
export const MAX_OUTPUT_SIZE = 256 * MIB;
/** Sections of one file: ELF keeps higher numbers for itself. */
export const MAX_SECTIONS = 65_000;
