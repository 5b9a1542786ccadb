import type { Definitions } from "../define.js";
import { CAPTURE } from "./capture.js";
import { GETTERS } from "./getters.js";
import { INSTANCES } from "./instances.js";
import { KERNEL_ATTRIBUTES } from "./kernel-attributes.js";
import { NODES } from "./nodes.js";
import { STRUCTURE } from "./structure.js";
import { USER_OBJECTS } from "./user-objects.js";

export const GRAPH_CALLS: Definitions = {
  ...CAPTURE,
  ...GETTERS,
  ...INSTANCES,
  ...KERNEL_ATTRIBUTES,
  ...NODES,
  ...STRUCTURE,
  ...USER_OBJECTS,
};
