/** The values of `hipError_t`. Each name stands for `hipError` and that name with a capital. */
export const Status = {
  success: 0,
  invalidValue: 1,
  outOfMemory: 2,
  notInitialized: 3,
  deinitialized: 4,
  profilerDisabled: 5,
  profilerNotInitialized: 6,
  profilerAlreadyStarted: 7,
  profilerAlreadyStopped: 8,
  invalidConfiguration: 9,
  invalidPitchValue: 12,
  invalidSymbol: 13,
  invalidDevicePointer: 17,
  invalidMemcpyDirection: 21,
  insufficientDriver: 35,
  missingConfiguration: 52,
  priorLaunchFailure: 53,
  invalidDeviceFunction: 98,
  noDevice: 100,
  invalidDevice: 101,
  invalidImage: 200,
  invalidContext: 201,
  contextAlreadyCurrent: 202,
  mapFailed: 205,
  unmapFailed: 206,
  arrayIsMapped: 207,
  alreadyMapped: 208,
  noBinaryForGpu: 209,
  alreadyAcquired: 210,
  notMapped: 211,
  notMappedAsArray: 212,
  notMappedAsPointer: 213,
  eCCNotCorrectable: 214,
  unsupportedLimit: 215,
  contextAlreadyInUse: 216,
  peerAccessUnsupported: 217,
  invalidKernelFile: 218,
  invalidGraphicsContext: 219,
  invalidSource: 300,
  fileNotFound: 301,
  sharedObjectSymbolNotFound: 302,
  sharedObjectInitFailed: 303,
  operatingSystem: 304,
  invalidHandle: 400,
  illegalState: 401,
  notFound: 500,
  notReady: 600,
  illegalAddress: 700,
  launchOutOfResources: 701,
  launchTimeOut: 702,
  peerAccessAlreadyEnabled: 704,
  peerAccessNotEnabled: 705,
  setOnActiveProcess: 708,
  contextIsDestroyed: 709,
  assert: 710,
  hostMemoryAlreadyRegistered: 712,
  hostMemoryNotRegistered: 713,
  launchFailure: 719,
  cooperativeLaunchTooLarge: 720,
  notSupported: 801,
  streamCaptureUnsupported: 900,
  streamCaptureInvalidated: 901,
  streamCaptureMerge: 902,
  streamCaptureUnmatched: 903,
  streamCaptureUnjoined: 904,
  streamCaptureIsolation: 905,
  streamCaptureImplicit: 906,
  capturedEvent: 907,
  streamCaptureWrongThread: 908,
  graphExecUpdateFailure: 910,
  invalidChannelDescriptor: 911,
  invalidTexture: 912,
  unknown: 999,
  runtimeMemory: 1052,
  runtimeOther: 1053,
} as const;

export type StatusName = keyof typeof Status;

/** Thrown to make a call return that status, as HIP would. It is no fault of the run. */
export class HipError {
  constructor(readonly status: StatusName) {}
}

export function fail(status: StatusName): never {
  throw new HipError(status);
}

export function check(condition: unknown, otherwise: StatusName = "invalidValue"): asserts condition {
  if (!condition) fail(otherwise);
}
