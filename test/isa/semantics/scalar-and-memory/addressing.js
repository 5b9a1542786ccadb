import { M0 } from "#isa/registers.js";
import { PRIVATE_APERTURE, SHARED_APERTURE } from "#isa/semantics/operation.js";
import { from, range } from "../../../support/lists.js";
import { bytesOf, descriptor, worked } from "./suite.js";

// How addresses are formed and checked. Dword n of the memory holds 100 + n.

const NUMBERED = range(256, (dword) => 100 + dword);
const buffers = { data: Uint32Array.from(NUMBERED) };
const lds = bytesOf(NUMBERED);
const halves = (address) => [address % 2 ** 32, Math.floor(address / 2 ** 32)];
const pointer = (offset, more) => (addressOf) => ({ ...from(0, halves(addressOf("data") + offset)), ...more });
const resource = (generation, records, fields, more) => (addressOf) => ({
  ...from(0, descriptor(generation, addressOf("data"), records, fields)),
  ...more,
});

const FORMAT_32 = 0x16fac;
const outOfBounds = (select) => (select << 28) | FORMAT_32;
const ADD_TID = 1 << 23;

const GLOBAL = [
  {
    behaviour: "a negative offset borrows from the high word of an address",
    code: "global_load_b32 v2, v[0:1], off offset:-16",
    vectors: (addressOf) => from(0, halves(addressOf("data") + 20)),
    expect: { vectors: { 2: [101] } },
  },
  {
    behaviour: "the VGPR offset from an SGPR base is unsigned",
    code: "global_load_b32 v2, v0, s[0:1]",
    scalars: pointer(-(2 ** 32) + 16),
    vectors: { 0: -4 },
    expect: { vectors: { 2: [103] } },
  },
  ...[
    ["gfx1100", "global_load_addtid_b32", "global_store_addtid_b32"],
    ["gfx1030", "global_load_dword_addtid", "global_store_dword_addtid"],
  ].map(([target, load, store]) => ({
    behaviour: `${load} and its store add four bytes for each lane`,
    target,
    code: `${load} v2, s[0:1] offset:8; ${store} v2, s[0:1]`,
    scalars: pointer(0),
    expect: { vectors: { 2: (lane) => 102 + lane }, data: [...range(32, (lane) => 102 + lane), 132] },
  })),
  {
    behaviour: "a flat address goes to LDS or scratch by its aperture, lane by lane",
    code: "scratch_store_b32 off, v3, off offset:8; flat_load_b32 v2, v[0:1]",
    exec: 0b11,
    lds,
    scratchBytes: 16,
    vectors: { 0: 8, 1: [SHARED_APERTURE, PRIVATE_APERTURE], 3: 55 },
    expect: { vectors: { 2: [102, 55] } },
  },
  {
    behaviour: "a block moves the registers that M0 marks, and leaves gaps for the others",
    target: "gfx1200",
    code: "global_load_block v[8:39], v0, s[0:1]; global_store_block v0, v[8:39], s[0:1] offset:4",
    exec: 1,
    scalars: pointer(0, { [M0]: 0x80000005 }),
    vectors: { 0: 0, 9: 7 },
    expect: { vectors: { 8: [100], 9: [7], 10: [102], 39: [131] }, data: [100, 100, 102, 102, 104] },
  },
  {
    behaviour: "a block goes to scratch and back",
    target: "gfx1200",
    code: "scratch_store_block off, v[8:39], off; scratch_load_block v[40:71], off, off",
    scratchBytes: 128,
    scalars: { [M0]: 0x00100002 },
    vectors: { 9: (lane) => lane, 28: 6, 40: 7 },
    expect: { vectors: { 40: [7], 41: (lane) => lane, 60: [6] } },
  },
];

const SCALAR = [
  {
    behaviour: "a scalar load adds its SGPR and its signed immediate, and ignores the low two bits",
    code: "s_load_b32 s5, s[0:1], s4 offset:-8",
    scalars: pointer(0, { 4: 23 }),
    expect: { scalars: { 5: 103 } },
  },
  {
    behaviour: "the SGPR offset of s_scratch_load counts in 64 bytes",
    target: "gfx900",
    code: "s_scratch_load_dword s5, s[0:1], s4",
    scalars: pointer(0, { 4: 2 }),
    expect: { scalars: { 5: 132 } },
  },
  {
    behaviour: "a scalar buffer has stride × records bytes, and each dword past them is zero",
    code: "s_buffer_load_b128 s[4:7], s[0:3], 16",
    scalars: resource(11, 3, { stride: 8 }),
    expect: { scalars: from(4, [104, 105, 0, 0]) },
  },
];

const BUFFER = [
  ...[
    ["gfx942", 9, "dwordx2"],
    ["gfx1100", 11, "b64"],
  ].map(([target, generation, type]) => ({
    behaviour: `a raw buffer on ${target} checks each dword, and counts the SGPR offset`,
    target,
    code: `buffer_load_${type} v[2:3], v0, s[0:3], s4 offen; buffer_store_${type} v[4:5], v0, s[0:3], s4 offen`,
    exec: 0b1111,
    scalars: resource(generation, 18, {}, { 4: 4 }),
    vectors: { 0: [0, 8, 16, 0x80000000], 4: 1, 5: 2 },
    expect: { vectors: { 2: [101, 103, 0, 0], 3: [102, 0, 0, 0] }, data: [100, 1, 2, 1, 104, 105, 106] },
  })),
  ...[
    [0, "the index and the offset", [101, 0, 0]],
    [1, "only the index", [101, 104, 0]],
    [2, "nothing", [101, 104, 104]],
  ].map(([select, what, loaded]) => ({
    behaviour: `out-of-bounds select ${select} checks ${what}`,
    code: "buffer_load_b32 v2, v[0:1], s[0:3], 0 idxen offen",
    exec: 0b111,
    scalars: resource(11, 2, { stride: 8, flags: outOfBounds(select) }),
    vectors: { 0: [0, 1, 2], 1: [4, 8, 0] },
    expect: { vectors: { 2: loaded } },
  })),
  {
    behaviour: "an indexed access on gfx9 checks the index",
    target: "gfx900",
    code: "buffer_load_dword v2, v0, s[0:3], 0 idxen offset:4",
    scalars: resource(9, 2, { stride: 12 }),
    vectors: { 0: (lane) => lane },
    expect: { vectors: { 2: [101, 104, 0] } },
  },
  {
    behaviour: "ADD_TID adds the lane to the index",
    code: "buffer_load_b32 v2, off, s[0:3], 0",
    scalars: resource(11, 32, { stride: 8, flags: outOfBounds(1) | ADD_TID }),
    expect: { vectors: { 2: (lane) => 100 + 2 * lane } },
  },
  {
    behaviour: "a swizzled buffer interleaves the dwords of eight records, as in the manual's figure",
    code: "buffer_load_b64 v[2:3], v0, s[0:3], 0 idxen offset:4",
    scalars: resource(11, 32, { stride: 24, swizzle: 1 }),
    vectors: { 0: [0, 1, 7, 8, 9] },
    expect: { vectors: { 2: [108, 109, 115, 156, 157], 3: [116, 117, 123, 164, 165] } },
  },
  {
    behaviour: "a resource with no format is unbound, and loads zero",
    code: "buffer_load_b32 v2, off, s[0:3], 0",
    scalars: resource(11, 64, { flags: 0x30000000 }),
    vectors: { 2: 7 },
    expect: { vectors: { 2: () => 0 } },
  },
  {
    behaviour: "an atomic that is partly out of range is dropped",
    code: "buffer_atomic_add_u64 v[2:3], off, s[0:3], 0 glc",
    scalars: resource(11, 4),
    vectors: { 2: 1, 3: 1 },
    expect: { vectors: { 2: [0], 3: [0] }, data: [100, 101] },
  },
  {
    behaviour: "tfe reports a resident page in one more register",
    code: "buffer_load_b32 v[2:3], off, s[0:3], 0 tfe",
    scalars: resource(11, 4),
    vectors: { 3: 7 },
    expect: { vectors: { 2: [100], 3: [0] } },
  },
  {
    behaviour: "a buffer load into LDS writes zero for a lane that is out of range",
    target: "gfx90a",
    code: "buffer_load_dword v0, s[0:3], 0 offen lds",
    exec: 0b111,
    lds,
    scalars: resource(9, 64, {}, { [M0]: 4 }),
    vectors: { 0: [40, 64, 44] },
    expect: { lds: [100, 110, 0, 111, 104] },
  },
  {
    behaviour: "buffer_store_lds_dword stores from LDS",
    target: "gfx900",
    code: "buffer_store_lds_dword s[0:3], 0 offset:4 lds",
    exec: 0b10,
    lds,
    scalars: resource(9, 64, {}, { [M0]: 40 }),
    expect: { data: [100, 112, 102] },
  },
];

const LDS = [
  {
    behaviour: "an LDS offset adds modulo 2^32",
    code: "ds_load_b32 v2, v0 offset:24",
    vectors: { 0: -16 },
    expect: { vectors: { 2: [102] } },
  },
  ...[
    ["gfx1100", "ds_load_addtid_b32", "ds_store_addtid_b32"],
    ["gfx900", "ds_read_addtid_b32", "ds_write_addtid_b32"],
  ].map(([target, load, store]) => ({
    behaviour: `${load} and its store start from M0`,
    target,
    code: `${load} v2 offset:8; ${store} v2`,
    scalars: { [M0]: 4 },
    expect: { vectors: { 2: (lane) => 103 + lane }, lds: [100, 103, 104] },
  })),
  {
    behaviour: "ds_append and ds_consume move the counter at their offset, whatever M0 is, by the active lanes",
    code: "ds_append v2 offset:8; ds_consume v3 offset:4",
    waveSize: 64,
    exec: 0x7_0000_0000n,
    scalars: { [M0]: 4 },
    vectors: { 2: 0 },
    expect: { vectors: { 2: (lane) => (lane >= 32 && lane < 35 ? 102 : 0) }, lds: [100, 98, 105] },
  },
  {
    behaviour: "lanes that share an address all take effect",
    code: "ds_add_u32 v0, v1",
    vectors: { 0: 0, 1: (lane) => lane },
    expect: { lds: [100 + 496] },
  },
];

worked([...GLOBAL, ...SCALAR, ...BUFFER].map((row) => ({ buffers, ...row })));
worked(LDS.map((row) => ({ lds, ...row })));
