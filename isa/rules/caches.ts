// The caches between a wave and the memory that is coherent for the whole GPU, and what instructions do to them.
// See "Memory Model" in LLVM's AMDGPUUsage, and SIMemoryLegalizer.cpp.

import type { Kernel } from "../code-object/types.js";
import type { Instruction } from "../instruction.js";
import { traitsOf } from "../semantics/traits/index.js";
import type { Target } from "../targets.js";

/** Bits for the caches that can hold an old line: a compute unit's, one that several share, and that of scalar loads. */
export const Cache = { near: 1, outer: 2, scalar: 4 } as const;
export type Cache = (typeof Cache)[keyof typeof Cache];

export interface CacheMode {
  readonly target: Target;
  /** Whether the waves of a group may run on different compute units: tgsplit or WGP mode. */
  readonly splitsGroups: boolean;
}

export const cacheModeOf = (target: Target, { descriptor }: Pick<Kernel, "descriptor">): CacheMode => ({
  target,
  splitsGroups: descriptor.tgSplit || (target.hasWorkGroupProcessors && descriptor.workGroupProcessorMode),
});

const VECTOR_CACHES = Cache.near | Cache.outer;
const ALL_CACHES = VECTOR_CACHES | Cache.scalar;
/** gfx12's `scope`. */
const Scope = { shaderEngine: 1, device: 2, system: 3 } as const;

type Modifiers = Instruction["modifiers"];

/** How a family marks its accesses. */
interface Marks {
  /** The caches that a vector load with these bits passes. */
  passed(modifiers: Modifiers, splitsGroups: boolean): number;
  /** The same for a scalar load. */
  scalarPassed(modifiers: Modifiers): number;
  /** What a fix asks for, to pass every cache. */
  readonly toPass: string;
}

const when = (bit: number | boolean | undefined, caches: number): number => (bit ? caches : 0);

const MARKS: Readonly<Record<Target["cacheMarks"], Marks>> = {
  glc: {
    passed: ({ glc }) => when(glc, VECTOR_CACHES),
    scalarPassed: ({ glc }) => when(glc, ALL_CACHES),
    toPass: "glc",
  },
  "glc-dlc": {
    passed: ({ glc, dlc }) => when(glc, Cache.near) | when(dlc, Cache.outer),
    scalarPassed: ({ glc, dlc }) => when(glc, Cache.scalar) | when(dlc, Cache.outer),
    toPass: "glc dlc",
  },
  sc: {
    passed: ({ sc0, sc1, nt }, splitsGroups) =>
      when(sc1, VECTOR_CACHES) | when(nt || (sc0 && splitsGroups), Cache.near),
    scalarPassed: ({ glc }) => when(glc, ALL_CACHES),
    toPass: "sc1",
  },
  scope: {
    passed: ({ scope = 0 }) => when(scope >= Scope.shaderEngine, VECTOR_CACHES),
    scalarPassed: ({ scope = 0 }) => when(scope >= Scope.shaderEngine, ALL_CACHES),
    toPass: "scope:SCOPE_DEV",
  },
};

const isScalar = ({ format }: Instruction): boolean => format === "smem";

const cachesOf = ({ outerCacheName }: Target): number => ALL_CACHES & ~when(!outerCacheName, Cache.outer);

/** The caches in which a load may hit. Read-modify-write atomics pass them all. */
export function cachesHitBy(load: Instruction, { target, splitsGroups }: CacheMode): number {
  const marks = MARKS[target.cacheMarks];
  const hit = isScalar(load)
    ? (Cache.scalar | Cache.outer) & ~marks.scalarPassed(load.modifiers)
    : VECTOR_CACHES & ~marks.passed(load.modifiers, splitsGroups);
  return hit & cachesOf(target);
}

/** The caches in which a store may stay when it is complete, until a write-back. Atomics never do. */
export function cachesHolding(store: Instruction, target: Target): number {
  if (isScalar(store)) return when(!store.modifiers.glc, Cache.scalar);
  return when(target.outerCacheHoldsWrites && !store.modifiers.sc1, Cache.outer);
}

export function cachesInvalidatedBy(instruction: Instruction, { target, splitsGroups }: CacheMode): number {
  const traits = traitsOf(instruction);
  const { sc0, sc1, scope = 0 } = instruction.modifiers;
  const byBits = when(sc1 || scope >= Scope.shaderEngine, VECTOR_CACHES) | when(sc0 && splitsGroups, Cache.near);
  const invalidated =
    when(traits.invalidatesNearCache, Cache.near) |
    when(traits.invalidatesOuterCache, Cache.outer) |
    when(traits.invalidatesScalarCache, Cache.scalar) |
    when(traits.invalidatesByScope, byBits);
  return invalidated & cachesOf(target);
}

/** Other write-backs matter only to other agents. */
export function cachesWrittenBackBy(instruction: Instruction, target: Target): number {
  const { writesBackVectorCache, writesBackScalarCache } = traitsOf(instruction);
  const reachesOuter = writesBackVectorCache && target.outerCacheHoldsWrites && instruction.modifiers.sc1;
  return when(reachesOuter, Cache.outer) | when(writesBackScalarCache, Cache.scalar);
}

/** The caches that two waves are sure to share. Code cannot choose where a group runs. */
export function cachesSharedBy(waves: "one wave" | "one group" | "two groups", { splitsGroups }: CacheMode): number {
  if (waves === "two groups") return 0;
  return waves === "one group" && splitsGroups ? Cache.outer : VECTOR_CACHES;
}

/** Whether a load or a store has the bits of an atomic one, and among which waves. `volatile` gives such bits too. */
export function markedScopeOf({ modifiers }: Instruction, kind: "load" | "store"): "none" | "group" | "device" {
  const { glc, scc, sc0, sc1, scope = 0 } = modifiers;
  if (sc1 || scc || scope >= Scope.device || (kind === "load" && glc)) return "device";
  return sc0 || scope === Scope.shaderEngine ? "group" : "none";
}

/** Among which waves those bits do make it atomic. On one GPU, `SCOPE_SE` passes the only cache that groups do not share. */
export const workingScopeOf = (instruction: Instruction, kind: "load" | "store"): ReturnType<typeof markedScopeOf> =>
  instruction.modifiers.scope === Scope.shaderEngine ? "device" : markedScopeOf(instruction, kind);

/** Whether a store has the bits that `volatile` gives, which are those of system scope. */
export const mayBeVolatile = ({ modifiers: { sc0, sc1, scope } }: Instruction): boolean =>
  Boolean(sc0 && sc1) || scope === Scope.system;

function cacheName(cache: Cache, { nearCacheName, outerCacheName }: Target): string {
  if (cache === Cache.scalar) return "scalar cache";
  return cache === Cache.near ? nearCacheName : outerCacheName;
}

/** The bits with which a vector load passes every cache. */
export const marksToPass = ({ cacheMarks }: Target): string => MARKS[cacheMarks].toPass;

/** The instructions that invalidate some caches, in the order in which they must come. */
export function invalidatesFor(caches: number, { invalidateNear, invalidateOuter }: Target): string[] {
  const wanted: [Cache, string][] = [
    [Cache.outer, invalidateOuter],
    [Cache.near, invalidateNear],
    [Cache.scalar, "s_dcache_inv"],
  ];
  return [...new Set(wanted.filter(([cache]) => caches & cache).map(([, text]) => text))];
}

export const writeBackFor = (cache: number): string => (cache & Cache.scalar ? "s_dcache_wb" : "buffer_wbl2 sc1");

export const cacheNames = (caches: number, target: Target): string =>
  Object.values(Cache)
    .flatMap((cache) => (caches & cache ? cacheName(cache, target) : []))
    .join(" and ");

type Explanation = [cause: string, fix: string];

export function explainInvalidateOrder(target: Target): Explanation {
  const { nearCacheName, outerCacheName } = target;
  return [
    `the ${nearCacheName} was invalidated before the ${outerCacheName}, from which another wave may have refilled it`,
    `invalidate with ${invalidatesFor(VECTOR_CACHES, target).join(" and then ")}`,
  ];
}

export function explainCachedPoll(load: Instruction, caches: number, target: Target): Explanation {
  return [
    `the load may hit the old value in the ${cacheNames(caches, target)} for ever`,
    `${isScalar(load) ? "use a vector load with" : "give the load"} ${marksToPass(target)}`,
  ];
}
