import type { Context } from "../../context.js";
import { Resource } from "../../graphs/resource.js";
import { storeOf } from "../../graphs/store.js";
import { check } from "../../status.js";
import { type Definitions, hipFunction, int, pointer, unsigned } from "../define.js";

const NO_DESTRUCTOR_SYNC = 1;
const MOVE = 1;

/** HIP passes over an object that has been destroyed. */
function objectOf(context: Context, handle: number, count: number): Resource | undefined {
  check(handle !== 0 && count > 0);
  return storeOf(context).userObjects.find(handle);
}

export const USER_OBJECTS: Definitions = {
  hipUserObjectCreate: hipFunction(
    [pointer, pointer, pointer, int, unsigned],
    (context, result, data, destructor, count, flags) => {
      const { userObjects } = storeOf(context);
      check(destructor !== 0 && count > 0 && flags === NO_DESTRUCTOR_SYNC);
      const object: Resource = new Resource(count, ({ thread }) => {
        userObjects.delete(object);
        return thread.host.call(destructor, data);
      });
      context.memory.setLong(result, userObjects.add(object));
    },
  ),
  hipUserObjectRetain: hipFunction([pointer, int], (context, handle, count) => {
    const object = objectOf(context, handle, count);
    if (object) object.holders += count;
  }),
  hipUserObjectRelease: hipFunction([pointer, int], (context, handle, count) =>
    objectOf(context, handle, count)?.release(context, count),
  ),
  hipGraphRetainUserObject: hipFunction([pointer, pointer, int, unsigned], (context, graph, handle, count, flags) => {
    const [holder, object] = [storeOf(context).graphs.get(graph), objectOf(context, handle, count)];
    check(flags <= MOVE);
    if (!object) return;
    holder.hold(object, count);
    if (flags === MOVE) object.holders -= count;
  }),
  hipGraphReleaseUserObject: hipFunction([pointer, pointer, int], (context, graph, handle, count) => {
    const [holder, object] = [storeOf(context).graphs.get(graph), objectOf(context, handle, count)];
    return object && holder.release(context, object, count);
  }),
};
