import type { Definitions } from "../define.js";
import { ATTRIBUTES } from "./attributes.js";
import { DEVICES } from "./devices.js";
import { ERRORS } from "./errors.js";
import { OCCUPANCY } from "./occupancy.js";

export const DEVICE_CALLS: Definitions = { ...ATTRIBUTES, ...DEVICES, ...ERRORS, ...OCCUPANCY };
