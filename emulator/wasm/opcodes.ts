// Opcodes from the WebAssembly 2.0 specification, with its threads and relaxed SIMD proposals. A prefixed opcode is
// its prefix byte shifted left by 16, plus its number.

export const Type = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b } as const;
export type Type = (typeof Type)[keyof typeof Type];

const simd = (number: number): number => (0xfd << 16) | number;
const atomic = (number: number): number => (0xfe << 16) | number;

export const Op = { return: 0x0f, drop: 0x1a, select: 0x1b, memoryFill: (0xfc << 16) | 0x0b } as const;

export const I32 = {
  load: 0x28,
  load8U: 0x2d,
  load16U: 0x2f,
  store: 0x36,
  store8: 0x3a,
  store16: 0x3b,
  eqz: 0x45,
  eq: 0x46,
  ne: 0x47,
  ltS: 0x48,
  ltU: 0x49,
  gtS: 0x4a,
  gtU: 0x4b,
  leS: 0x4c,
  geS: 0x4e,
  geU: 0x4f,
  clz: 0x67,
  ctz: 0x68,
  popcnt: 0x69,
  add: 0x6a,
  sub: 0x6b,
  mul: 0x6c,
  divU: 0x6e,
  remU: 0x70,
  and: 0x71,
  or: 0x72,
  xor: 0x73,
  shl: 0x74,
  shrS: 0x75,
  shrU: 0x76,
  rotl: 0x77,
  wrap: 0xa7,
  compareExchange: atomic(0x48),
  exchange: atomic(0x41),
  atomicOr: atomic(0x33),
  atomicLoad: atomic(0x10),
  atomicStore: atomic(0x17),
} as const;

export const I64 = {
  load: 0x29,
  load32U: 0x35,
  store: 0x37,
  store32: 0x3e,
  eqz: 0x50,
  eq: 0x51,
  ne: 0x52,
  clz: 0x79,
  ctz: 0x7a,
  popcnt: 0x7b,
  add: 0x7c,
  sub: 0x7d,
  mul: 0x7e,
  and: 0x83,
  or: 0x84,
  xor: 0x85,
  shl: 0x86,
  shrS: 0x87,
  shrU: 0x88,
  rotl: 0x89,
  rotr: 0x8a,
  extendS: 0xac,
  extendU: 0xad,
  compareExchange: atomic(0x49),
} as const;

export const V128 = {
  load: simd(0x00),
  load8x8S: simd(0x01),
  load8x8U: simd(0x02),
  load16x4S: simd(0x03),
  load16x4U: simd(0x04),
  load8Splat: simd(0x07),
  load16Splat: simd(0x08),
  load32Splat: simd(0x09),
  load64Splat: simd(0x0a),
  store: simd(0x0b),
  not: simd(0x4d),
  and: simd(0x4e),
  andNot: simd(0x4f),
  or: simd(0x50),
  xor: simd(0x51),
  const: simd(0x0c),
  bitselect: simd(0x52),
  swizzle: simd(0x0e),
  /** Only an index below 16 or from 128 on has one meaning. */
  relaxedSwizzle: simd(0x100),
  anyTrue: simd(0x53),
  load32Zero: simd(0x5c),
  load64Zero: simd(0x5d),
  // These take a lane after their offset.
  load8Lane: simd(0x54),
  load16Lane: simd(0x55),
  load32Lane: simd(0x56),
  load64Lane: simd(0x57),
  store8Lane: simd(0x58),
  store16Lane: simd(0x59),
  store32Lane: simd(0x5a),
  store64Lane: simd(0x5b),
} as const;

export const I8x16 = {
  ltS: simd(0x25),
  popcnt: simd(0x62),
  add: simd(0x6e),
  minU: simd(0x77),
  relaxedLaneSelect: simd(0x109),
} as const;

export const I16x8 = { addPairsU: simd(0x7d), extendLowU: simd(0x89) } as const;

export const I32x4 = {
  splat: simd(0x11),
  extractLane: simd(0x1b),
  replaceLane: simd(0x1c),
  eq: simd(0x37),
  ne: simd(0x38),
  ltS: simd(0x39),
  ltU: simd(0x3a),
  gtS: simd(0x3b),
  gtU: simd(0x3c),
  relaxedLaneSelect: simd(0x10b),
  addPairsU: simd(0x7f),
  extendLowU: simd(0xa9),
  neg: simd(0xa1),
  allTrue: simd(0xa3),
  bitmask: simd(0xa4),
  shl: simd(0xab),
  shrS: simd(0xac),
  shrU: simd(0xad),
  add: simd(0xae),
  sub: simd(0xb1),
  mul: simd(0xb5),
  minS: simd(0xb6),
  minU: simd(0xb7),
  maxS: simd(0xb8),
  maxU: simd(0xb9),
  dotI16x8S: simd(0xba),
  fromF32x4S: simd(0xf8),
  fromF32x4U: simd(0xf9),
  /** For floats that are in range. */
  relaxedFromF32x4S: simd(0x101),
  fromF64x2S: simd(0xfc),
  fromF64x2U: simd(0xfd),
} as const;

export const I64x2 = {
  splat: simd(0x12),
  shrU: simd(0xcd),
  mulLowS: simd(0xdc),
  mulHighS: simd(0xdd),
  mulLowU: simd(0xde),
  mulHighU: simd(0xdf),
} as const;

export const F32x4 = {
  eq: simd(0x41),
  lt: simd(0x43),
  le: simd(0x45),
  fromF64x2: simd(0x5e),
  ceil: simd(0x67),
  floor: simd(0x68),
  trunc: simd(0x69),
  nearest: simd(0x6a),
  sqrt: simd(0xe3),
  add: simd(0xe4),
  sub: simd(0xe5),
  mul: simd(0xe6),
  div: simd(0xe7),
  fromI32x4S: simd(0xfa),
  fromI32x4U: simd(0xfb),
  relaxedMadd: simd(0x105),
} as const;

export const F64x2 = {
  splat: simd(0x14),
  extractLane: simd(0x21),
  replaceLane: simd(0x22),
  eq: simd(0x47),
  lt: simd(0x49),
  le: simd(0x4b),
  fromF32x4: simd(0x5f),
  ceil: simd(0x74),
  floor: simd(0x75),
  trunc: simd(0x7a),
  nearest: simd(0x94),
  sqrt: simd(0xef),
  add: simd(0xf0),
  sub: simd(0xf1),
  mul: simd(0xf2),
  div: simd(0xf3),
  fromI32x4S: simd(0xfe),
  fromI32x4U: simd(0xff),
  relaxedMadd: simd(0x107),
} as const;

export const SHUFFLE = simd(0x0d);
