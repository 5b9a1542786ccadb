import { unsupported } from "../../../isa/errors.js";
import type { Context } from "../../context.js";
import { SYMBOLS } from "../../symbols.js";
import { type Definitions, plainFunction, u64 } from "../define.js";

// libamdhip64 exports hiprtc's functions too, so the stand-in hides those of the real libhiprtc. The calling thread is sent
// on to them. They may call HIP meanwhile, to learn the device's processor.

const RTLD_NOW = 2;
/** Where the dynamic linker looks, and then ROCm's own folder. */
const FOLDERS = ["", "/opt/rocm/lib/"];
/** `hiprtcLinkAddData` has the most. */
const MOST_ARGUMENTS = [u64, u64, u64, u64, u64, u64, u64, u64];

class Hiprtc {
  /** What `dlopen` gave. */
  library: bigint | undefined;
}

async function open({ runtime, memory, thread, call }: Context): Promise<bigint> {
  const own = `libhiprtc.so.${runtime.process.hipVersion}`;
  for (const path of FOLDERS.flatMap((folder) => [folder + own, `${folder}libhiprtc.so`])) {
    const library = await thread.host.call("dlopen", await memory.constant(thread.host, path), RTLD_NOW);
    if (library) return library;
  }
  throw unsupported(
    `the program calls ${call.name}, which needs ROCm's own ${own}, and that cannot be loaded. ` +
      "Put its folder, and those of the libraries that it needs, on LD_LIBRARY_PATH",
  );
}

const forward = plainFunction(MOST_ARGUMENTS, async (context, ...args) => {
  const { runtime, memory, thread, call } = context;
  const hiprtc = runtime.part(Hiprtc);
  hiprtc.library ??= await open(context);
  const address = Number(
    await thread.host.call("dlsym", hiprtc.library, await memory.constant(thread.host, call.name)),
  );
  // The search goes on into the libraries that it needs, of which the stand-in may be one.
  if (address === 0 || address === runtime.process.addressOf(call.name))
    throw unsupported(`the program calls ${call.name}, which this system's libhiprtc does not have`);
  const result = await thread.host.call(address, ...args);
  return Number(call.name === "hiprtcGetErrorString" ? result : BigInt.asUintN(32, result));
});

export const HIPRTC: Definitions = Object.fromEntries(
  SYMBOLS.filter((name) => name.startsWith("hiprtc")).map((name) => [name, forward]),
);
