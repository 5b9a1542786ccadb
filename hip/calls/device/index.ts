import type { Definitions } from "../define.js";
import { DEVICES } from "./devices.js";
import { ERRORS } from "./errors.js";

export const DEVICE_CALLS: Definitions = { ...DEVICES, ...ERRORS };
