// HIP's runtime API, a family to each file. Status codes follow hipamd's source, and layouts its headers.
import type { Definition } from "./define.js";
import { DEVICE_CALLS } from "./device/index.js";
import { EVENTS } from "./events.js";
import { GRAPH_CALLS } from "./graphs/index.js";
import { CONFIGURED_LAUNCHES } from "./launch-configs.js";
import { LAUNCHES } from "./launches.js";
import { MEMORY_CALLS } from "./memory/index.js";
import { MODULES } from "./modules.js";
import { MULTI_DEVICE_LAUNCHES } from "./multi-device.js";
import { STREAM_SETTINGS } from "./stream-settings.js";
import { STREAM_VALUES } from "./stream-values.js";
import { STREAMS } from "./streams.js";

export const DEFINITIONS: ReadonlyMap<string, Definition> = new Map(
  Object.entries({
    ...DEVICE_CALLS,
    ...EVENTS,
    ...GRAPH_CALLS,
    ...LAUNCHES,
    ...CONFIGURED_LAUNCHES,
    ...MULTI_DEVICE_LAUNCHES,
    ...MEMORY_CALLS,
    ...MODULES,
    ...STREAMS,
    ...STREAM_SETTINGS,
    ...STREAM_VALUES,
  }),
);
