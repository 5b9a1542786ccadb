import { check } from "../../status.js";
import { type Definitions, hipFunction, int, pointer, unsigned } from "../define.js";

export const DEVICES: Definitions = {
  hipInit: hipFunction([unsigned], (_, flags) => check(flags === 0)),
  hipGetDeviceCount: hipFunction([pointer], ({ memory }, result) => memory.setInt(result, 1)),
  hipGetDevice: hipFunction([pointer], ({ memory }, result) => memory.setInt(result, 0)),
  hipSetDevice: hipFunction([int], (_, device) => check(device === 0, "invalidDevice")),
  hipDeviceSynchronize: hipFunction([], (context) => context.runtime.wait(context, context.runtime.queue.endOfAll)),
};
