// Launches of the shared workloads with more work than the large ones. Their expected results come from PoCL.
import { expectingPocl } from "./opencl.js";

// `growth` multiplies the groups and the buffers. `scalars` multiplies the arguments at these indexes.
const finerPicture = (factor) => ({ growth: factor ** 2, scalars: { 1: factor, 4: 1 / factor } });
const ofOrder = (order) => ({ growth: (order / 576) ** 2, scalars: { 3: order / 576 } });

const TENFOLD = {
  mandelbrot: finerPicture(3.125),
  reduce: { growth: 10 },
  saxpy: { growth: 10, scalars: { 3: 10, 4: 10 } },
  sgemm: ofOrder(1248),
  sha256: { growth: 10 },
};

/** `reduce` is absent: it reads each value once, so several seconds of it would need gigabytes of input. */
const LONG = {
  mandelbrot: finerPicture(14),
  saxpy: { growth: 4, scalars: { 3: 4, 4: 4, 5: 10 } },
  sgemm: ofOrder(1728),
  sha256: { growth: 100 },
};
export const LONG_NAMES = Object.keys(LONG);

/** These groups write all that a long launch's `expect` covers, so PoCL need not run the rest. */
const RECORDED_GROUPS = 16;

function scaled(launch, { growth, scalars = {} }) {
  const grown = (count) => Math.round(count * growth);
  const args = launch.args.map((arg, index) => {
    if (arg.buffer) return { ...arg, buffer: { ...arg.buffer, count: grown(arg.buffer.count) } };
    const [[dtype, value]] = Object.entries(arg);
    const product = value * (scalars[index] ?? 1);
    return { [dtype]: dtype === "f32" ? product : Math.round(product) };
  });
  return { ...launch, groups: [grown(launch.groups[0])], args };
}

export const SCALED_LAUNCHES = {
  tenfold: ({ name, peer }) => expectingPocl(peer.source, scaled(peer.launch("large"), TENFOLD[name])),
  long({ name, peer }) {
    const launch = scaled(peer.launch("large"), LONG[name]);
    return { ...expectingPocl(peer.source, { ...launch, groups: [RECORDED_GROUPS] }), groups: launch.groups };
  },
};
