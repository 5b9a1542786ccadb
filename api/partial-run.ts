// What the final contents of a buffer can tell when only some work-groups ran.
import type { Dispatch } from "../emulator/state/dispatch.js";
import type { PlannedBuffer } from "./launch/buffers.js";

/** `stored`: only the bytes that the chosen groups of one launch alone decide. */
export type Knowledge = "whole" | "stored" | "nothing";

/** The buffers that a launch has a way to address, whichever groups of it run. */
function reachOf(dispatch: Dispatch, buffers: readonly PlannedBuffer[], holders: ReadonlySet<string>): string[] {
  // Any bytes may point to a buffer whose address is given.
  const named = buffers.filter(({ symbol, placement }) => symbol !== undefined || placement).map(({ name }) => name);
  dispatch.argumentBytes((name) => {
    named.push(name);
    return 0;
  });
  const reachesAll = dispatch.shader !== undefined || named.some((name) => holders.has(name));
  return reachesAll ? buffers.map(({ name }) => name) : named;
}

/** By the buffer's name. `holders` are the buffers that hold pointers. */
export function knowledgeAfter(
  dispatches: readonly Dispatch[],
  buffers: readonly PlannedBuffer[],
  holders: ReadonlySet<string>,
): Map<string, Knowledge> {
  const knowledge = new Map(buffers.map(({ name }): [string, Knowledge] => [name, "whole"]));
  for (const dispatch of dispatches) {
    const reach = reachOf(dispatch, buffers, holders);
    const startsRight = reach.every((name) => (knowledge.get(name) ?? "whole") === "whole");
    const after = dispatch.onlyGroups ? "stored" : "whole";
    for (const name of reach) knowledge.set(name, startsRight ? after : "nothing");
  }
  return knowledge;
}
