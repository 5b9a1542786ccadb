// Launches of the shared workloads with about ten times the work of the large ones.
import { expectingPocl } from "./opencl.js";

/** `growth` multiplies the groups and the buffers. `scalars` multiplies the arguments at these indexes. */
const SCALES = {
  mandelbrot: { growth: 3.125 ** 2, scalars: { 1: 3.125, 4: 1 / 3.125 } },
  reduce: { growth: 10 },
  saxpy: { growth: 10, scalars: { 3: 10, 4: 10 } },
  sgemm: { growth: (1248 / 576) ** 2, scalars: { 3: 1248 / 576 } },
  sha256: { growth: 10 },
};

export function tenfoldLaunch({ name, peer }) {
  const { growth, scalars = {} } = SCALES[name];
  const launch = peer.launch("large");
  const grown = (count) => Math.round(count * growth);
  const args = launch.args.map((arg, index) => {
    if (arg.buffer) return { ...arg, buffer: { ...arg.buffer, count: grown(arg.buffer.count) } };
    const [[dtype, value]] = Object.entries(arg);
    const scaled = value * (scalars[index] ?? 1);
    return { [dtype]: dtype === "f32" ? scaled : Math.round(scaled) };
  });
  return expectingPocl(peer.source, { ...launch, groups: [grown(launch.groups[0])], args });
}
