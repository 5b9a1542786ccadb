import { Status } from "../../status.js";
import { type Definitions, plainFunction } from "../define.js";

export const ERRORS: Definitions = {
  hipPeekAtLastError: plainFunction([], ({ thread }) => thread.lastError),
  hipGetLastError: plainFunction([], ({ thread }) => {
    const { lastError } = thread;
    thread.lastError = Status.success;
    return lastError;
  }),
};
