import type { Definitions } from "../define.js";
import { ATTRIBUTES } from "./attributes.js";
import { CONTEXTS } from "./contexts.js";
import { DEVICES } from "./devices.js";
import { ENTRY_POINTS } from "./entry-points.js";
import { ERRORS } from "./errors.js";
import { FUNCTIONS } from "./functions.js";
import { HIPRTC } from "./hiprtc.js";
import { OCCUPANCY } from "./occupancy.js";
import { PEERS } from "./peers.js";
import { SCRIPTS } from "./scripts.js";
import { SETTINGS } from "./settings.js";

export const DEVICE_CALLS: Definitions = {
  ...ATTRIBUTES,
  ...CONTEXTS,
  ...DEVICES,
  ...ENTRY_POINTS,
  ...ERRORS,
  ...FUNCTIONS,
  ...HIPRTC,
  ...OCCUPANCY,
  ...PEERS,
  ...SCRIPTS,
  ...SETTINGS,
};
