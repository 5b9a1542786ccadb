// The root of the bundle, which serves the command and its worker threads alike.
if (import.meta.url.endsWith("/worker.js")) import("../emulator/device/threads/worker.js");
else if (import.meta.url.endsWith("/fuzz-worker.js")) import("./fuzz/fuzz-worker.js");
else import("./main.js");
