// What goes over a connection, and what the stand-in keeps in memory. `shim/forward.c` has the other side.

export const WORD_BYTES = 8;

/** From the program: a call, or one of `Kind`. Offsets are in bytes. */
export const Frame = { kind: 0, caller: 8, journalLength: 16, words: 24, bytes: 168 } as const;
export const Kind = { hello: -1, result: -2, fault: -3, helper: -4 } as const;

/** To the program: the address of a function and its arguments, or 0 and what the call returns. */
export const COMMAND_WORDS = 9;

/** A call that was only written down: its number, and its argument registers. */
export const JOURNAL_ENTRY_BYTES = 56;

/** Each exported function is a stub of this size, in the order of their numbers. */
export const STUB_BYTES = 16;
