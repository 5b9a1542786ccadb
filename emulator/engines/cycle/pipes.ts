/** The issue ports of a SIMD. Waits and hints need none. The last three feed the vector ALU. */
export const Pipe = {
  none: 0,
  branch: 1,
  scalar: 2,
  scalarMemory: 3,
  vectorMemory: 4,
  lds: 5,
  vector: 6,
  transcendental: 7,
  matrix: 8,
} as const;
export type Pipe = (typeof Pipe)[keyof typeof Pipe];
export const PIPE_COUNT = Object.keys(Pipe).length;
