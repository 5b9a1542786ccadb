// An access has a role in a hand-off. The role goes through llc as a line number, which changes no code.

/** Data is written, a flag is signalled, another party observes the flag, and it reads the data. */
export const HAND_OFF = { write: "write", signal: "signal", observe: "observe", read: "read" };
/** Look-back publishes in a second place too. */
export const PREFIX_HAND_OFF = { ...HAND_OFF, write: "write-prefix", signal: "signal-prefix" };

const ROLES = [...new Set([HAND_OFF, PREFIX_HAND_OFF].flatMap(Object.values))];

export const roleAtLine = (line) => ROLES[line - 1];

export const withRole = (instruction, role) =>
  `${instruction}, !dbg !DILocation(line: ${ROLES.indexOf(role) + 1}, scope: !0) ; ${role}`;

/** The kernel must have `!dbg !0`. */
export const DEBUG_METADATA = `!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!3}
!0 = distinct !DISubprogram(name: "litmus", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: DebugDirectivesOnly)
!2 = !DIFile(filename: "roles", directory: "")
!3 = !{i32 2, !"Debug Info Version", i32 3}`;
