// biome-ignore format: a table
const RULE_TABLE = {
  "missing-wait":        [2, "A register, or LDS filled by a direct load, is read before a wait guarantees its load."],
  "overwrite-in-flight": [2, "A register is written while a pending operation can still write or read it."],
  "return-in-flight":    [2, "A callable function returns with a counter other than the store counter possibly non-zero."],
  "callee-saved":        [1, "A function returns with a callee-saved register changed."],
  "vgpr-msb":            [1, "The mode that reaches VGPRs past 255 is not 0 at a call or a return, or depends on the path."],
  "use-after-dealloc":   [2, "A VGPR is touched after MSG_DEALLOC_VGPRS."],
  "dealloc-scratch":     [2, "MSG_DEALLOC_VGPRS is sent while a scratch store may be pending."],
  "dealloc-in-callee":   [2, "A callable function sends MSG_DEALLOC_VGPRS without waiting for stores and ending the wave."],
  "stack-pointer":       [1, "The stack or frame pointer is used unset or misaligned, or is not restored."],
  "stack-overlap":       [1, "A callee's frame or a dynamic allocation lies over a live frame."],
  "stack-overflow":      [1, "Scratch is accessed outside the declared private segment."],
  "register-budget":     [3, "A register is used beyond what the descriptor or metadata declares."],
  "uninitialized":       [1, "A value that was never written decides an address, a branch or a stored result."],
  "out-of-bounds":       [1, "Global memory is accessed outside every buffer, or LDS outside its allocation."],
  "lds-race":            [0, "Two waves make conflicting LDS accesses that no wait and barrier order."],
  "global-race":         [0, "Two waves make conflicting global accesses that no wait, barrier or atomic orders, or lanes of one store clash."],
  "stale-cache":         [0, "A write of another wave is read through a cache that may hold an older value, or that the write may not have left."],
  "wait-states":         [4, "Wait states that the hardware does not interlock are missing."],
  "use-after-free":      [1, "A block of device memory is used after it has been freed."],
  "stream-race":         [0, "Work in two streams makes conflicting accesses that no event or wait orders."],
  "host-race":           [0, "The host touches pinned or managed memory while the device may still be using it."],
  "trap":                [1, "A wave executes a trap, as a failed assert does."],
  "barrier-misuse":      [0, "A named barrier or a cluster's is used in a way that is undefined."],
  "deadlock":            [1, "Every unfinished wave is blocked."],
} as const satisfies Record<string, readonly [rank: number, description: string]>;

export type Rule = keyof typeof RULE_TABLE;

export const RULES = Object.keys(RULE_TABLE) as readonly Rule[];

/** A reader should meet the lower first. Races and values that went wrong lead, and what only comes too close in time is last. */
export const rankOf = (rule: Rule): number => RULE_TABLE[rule][0];
export const descriptionOf = (rule: Rule): string => RULE_TABLE[rule][1];

/** Why a pattern counts as a fault. */
export type Evidence =
  /** AMD's ISA guides forbid it. */
  | "guide"
  /** It breaks LLVM's documented ABI or memory model. */
  | "abi"
  /** A hardware bug or hazard, which LLVM works around for named targets. */
  | "erratum"
  /** LLVM avoids it, and names no cause in the hardware. */
  | "caution";

/** One way to break a rule. Reports group findings by it, and suppressions can name it. */
export interface KindInfo {
  readonly name: string;
  readonly rule: Rule;
  /** One line that fits every finding of the kind. */
  readonly summary: string;
  readonly evidence: Evidence;
  /** Whether only `--strict` reports it. */
  readonly strict?: boolean;
}

/** What a location names when no symbol covers its address. */
export const UNKNOWN_FUNCTION = "?";

/** A line of source, and the function whose text it is in. */
export interface SourceFrame {
  readonly function?: string;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}

/** Such a line says less than the one that called it. */
export const isInHipHeader = ({ file = "" }: SourceFrame): boolean => /(^|\/)hip\/(amd_detail\/)?\w+\.h$/.test(file);

/** An instruction. `file` and `line` are the assembly file's own for assembly input, and DWARF's otherwise. */
export interface Location {
  readonly function: string;
  /** As `llvm-objdump` shows it. */
  readonly address: number;
  readonly instruction: string;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  /** The calls through which that line was inlined, innermost first. */
  readonly inlinedAt?: readonly SourceFrame[];
}

/** The other end of a fault, such as the "load" that was not awaited. */
export interface RelatedLocation extends Location {
  readonly role: string;
}

/** The first wave that met a fault. */
export interface WaveIdentity {
  readonly group: readonly [number, number, number];
  /** Its index in the work-group. */
  readonly wave: number;
  /** The lanes concerned, in rising order. A scalar fault has none. */
  readonly lanes?: readonly number[];
}

export interface Finding {
  readonly rule: Rule;
  /** The name of a `KindInfo`. */
  readonly kind: string;
  /** Further kinds that the same instruction shows. */
  readonly otherKinds?: readonly string[];
  readonly message: string;
  /** How often the instruction broke the rule. */
  readonly count: number;
  readonly at: Location;
  readonly related: readonly RelatedLocation[];
  /** The least that would mend it. */
  readonly fix?: string;
  readonly where?: WaveIdentity;
  /** The calls that led to `at`, innermost first. */
  readonly stack?: readonly Location[];
  /** From `lint`: false if the fault needs a path that may be impossible. */
  readonly certain?: boolean;
  /** From `lint`: the branches on a path that shows the fault. */
  readonly path?: readonly Location[];
}

export const framesOf = (place: SourceFrame & Pick<Location, "inlinedAt">): SourceFrame[] => [
  place,
  ...(place.inlinedAt ?? []),
];

/** The innermost line that led to a finding and is not in HIP's headers. */
export const ownLineOf = ({ at, stack = [] }: Finding): SourceFrame | undefined =>
  [at, ...stack].flatMap(framesOf).find((frame) => frame.line && !isInHipHeader(frame));

type Kinded = Pick<Finding, "kind" | "otherKinds">;

export const kindsOf = ({ kind, otherKinds = [] }: Kinded): string[] => [kind, ...otherKinds];

/** One finding stands for all faults at an instruction. It keeps their kinds, so that suppressing one hides no other. */
export function withKindsOf<Main extends Kinded>(main: Main, others: readonly Kinded[]): Main {
  const kinds = new Set([main, ...others].flatMap(kindsOf));
  kinds.delete(main.kind);
  return kinds.size > 0 ? { ...main, otherKinds: [...kinds].sort() } : main;
}

/** There is one finding for each rule and instruction. */
export const findingKey = (rule: Rule, address: number): string => `${rule} ${address}`;

/** The places that a finding is known by. Which end of a race comes second depends on the schedule. */
export const endsOf = ({ rule, at, related }: Finding): Location[] =>
  rule.endsWith("-race") ? [at, ...related] : [at];
