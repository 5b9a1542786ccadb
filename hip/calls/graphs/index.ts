import type { Definitions } from "../define.js";

export const GRAPH_CALLS: Definitions = {};
