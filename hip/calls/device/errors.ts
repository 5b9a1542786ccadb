import { Status, type StatusName } from "../../status.js";
import { type Definition, type Definitions, int, plainFunction, pointer } from "../define.js";
import { ERROR_TEXTS, UNKNOWN_ERROR } from "./error-texts.js";

const NAMES = new Map<number, StatusName>(Object.entries(Status).map(([name, value]) => [value, name as StatusName]));

function nameOf(status: number): string {
  const name = NAMES.get(status) ?? "unknown";
  return `${name === "success" ? "hip" : "hipError"}${name[0].toUpperCase()}${name.slice(1)}`;
}

const textOf = (status: number): string => ERROR_TEXTS[NAMES.get(status) ?? "unknown"] ?? UNKNOWN_ERROR;

const returning = (describe: (status: number) => string): Definition =>
  plainFunction([int], ({ memory, thread }, status) => memory.constant(thread.host, describe(status)));

const storing = (describe: (status: number) => string): Definition =>
  plainFunction([int, pointer], async ({ memory, thread }, status, result) => {
    memory.setLong(result, await memory.constant(thread.host, describe(status)));
    return NAMES.has(status) ? Status.success : Status.invalidValue;
  });

export const ERRORS: Definitions = {
  hipPeekAtLastError: plainFunction([], ({ thread }) => thread.lastError),
  hipGetLastError: plainFunction([], ({ thread }) => {
    const { lastError } = thread;
    thread.lastError = thread.lastStatus = Status.success;
    return lastError;
  }),
  hipExtGetLastError: plainFunction([], ({ thread }) => {
    const { lastStatus } = thread;
    thread.lastError = thread.lastStatus = Status.success;
    return lastStatus;
  }),
  hipGetErrorName: returning(nameOf),
  hipGetErrorString: returning(textOf),
  hipDrvGetErrorName: storing(nameOf),
  hipDrvGetErrorString: storing(textOf),
};
