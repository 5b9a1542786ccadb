import { Launch } from "../code/launch.js";
import { Copy, Fill } from "../memory/copies.js";
import { GraphAllocation, Release } from "../memory/ordered.js";
import { Callback } from "../streams/callback.js";
import type { HipEvent } from "../streams/event.js";
import type { Work } from "../streams/stream.js";
import type { Graph } from "./graph.js";

/** What a node does. It never changes, so clones and launches that are under way can share it. */
export type Content =
  | { readonly type: "kernel"; readonly work: Launch }
  /** `parameters` is the `hipMemcpy3DParms` that it was made from, if any. */
  | { readonly type: "copy"; readonly work: Copy; readonly parameters?: Uint8Array }
  | { readonly type: "set"; readonly work: Fill }
  | { readonly type: "host"; readonly work: Callback }
  | { readonly type: "allocation"; readonly work: GraphAllocation }
  | { readonly type: "free"; readonly work: Release }
  | { readonly type: "empty"; readonly work: Work }
  /** Whatever else a stream can do, such as to write a value. */
  | { readonly type: "streamOperation"; readonly work: Work }
  | { readonly type: "eventRecord"; readonly work: Work; readonly event: HipEvent }
  | { readonly type: "eventWait"; readonly work: Work; readonly event: HipEvent }
  | { readonly type: "child"; readonly graph: Graph };

export type NodeType = Content["type"];
export type ContentOf<Type extends NodeType> = Extract<Content, { type: Type }>;

export function contentOf(work: Work): Content {
  if (work instanceof Launch) return { type: "kernel", work };
  if (work instanceof Copy) return { type: "copy", work };
  if (work instanceof Fill) return { type: "set", work };
  if (work instanceof Callback) return { type: "host", work };
  if (work instanceof GraphAllocation) return { type: "allocation", work };
  if (work instanceof Release) return { type: "free", work };
  return { type: "streamOperation", work };
}

/** An instance cannot change the kind of a copy. */
export const changesCopyKind = (old: Content, fresh: Content): boolean =>
  old.type === "copy" && fresh.type === "copy" && old.work.kind !== fresh.work.kind;
