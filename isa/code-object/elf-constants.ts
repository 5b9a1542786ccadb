// Numbers from the System V gABI and LLVM's AMDGPUUsage, under the names that those give them.

export const ELF_MAGIC = "\x7fELF";
export const ELFCLASS64 = 2;
export const ELFDATA2LSB = 1;
export const EV_CURRENT = 1;
export const EM_AMDGPU = 224;

/** The sizes of ELF64's records. */
export const ELF_SIZE = { header: 64, program: 56, section: 64, symbol: 24, rel: 16, rela: 24, dynamic: 16 } as const;

export const ET = { REL: 1, EXEC: 2, DYN: 3 } as const;
export const ELFOSABI = { NONE: 0, AMDGPU_HSA: 64, AMDGPU_PAL: 65, AMDGPU_MESA3D: 66 } as const;
/** An HSA code object's version is its EI_ABIVERSION plus this. */
export const HSA_VERSION_BIAS = 2;

/** In `e_phnum`: section 0 holds the count. */
export const PN_XNUM = 0xffff;
export const PT = { NULL: 0, LOAD: 1, DYNAMIC: 2, NOTE: 4, PHDR: 6 } as const;
export const PF = { X: 1, W: 2, R: 4 } as const;
export const DT = {
  NULL: 0,
  PLTRELSZ: 2,
  HASH: 4,
  STRTAB: 5,
  SYMTAB: 6,
  RELA: 7,
  RELASZ: 8,
  RELAENT: 9,
  STRSZ: 10,
  SYMENT: 11,
  REL: 17,
  RELSZ: 18,
  RELENT: 19,
  PLTREL: 20,
  JMPREL: 23,
  INIT_ARRAY: 25,
  FINI_ARRAY: 26,
  INIT_ARRAYSZ: 27,
  FINI_ARRAYSZ: 28,
  RELR: 36,
  SYMTABSZ: 39,
  CREL: 0x40000026,
  ANDROID_REL: 0x6000000f,
  ANDROID_RELA: 0x60000011,
  ANDROID_RELR: 0x6fffe000,
  GNU_HASH: 0x6ffffef5,
} as const;

export const SHT = {
  NULL: 0,
  PROGBITS: 1,
  SYMTAB: 2,
  STRTAB: 3,
  RELA: 4,
  HASH: 5,
  DYNAMIC: 6,
  NOTE: 7,
  NOBITS: 8,
  REL: 9,
  DYNSYM: 11,
  INIT_ARRAY: 14,
  FINI_ARRAY: 15,
  PREINIT_ARRAY: 16,
  GROUP: 17,
  SYMTAB_SHNDX: 18,
  RELR: 19,
  CREL: 0x40000014,
  ANDROID_REL: 0x60000001,
  ANDROID_RELA: 0x60000002,
  ANDROID_RELR: 0x6fffff00,
} as const;
/** The compact encodings of relocations, by the name that each has in both `SHT` and `DT`. */
export const PACKED_RELOCATIONS = ["RELR", "CREL", "ANDROID_REL", "ANDROID_RELA", "ANDROID_RELR"] as const;
export const SHF = {
  WRITE: 0x1,
  ALLOC: 0x2,
  EXECINSTR: 0x4,
  GROUP: 0x200,
  TLS: 0x400,
  COMPRESSED: 0x800,
} as const;
export const SHN = {
  UNDEF: 0,
  LORESERVE: 0xff00,
  AMDGPU_LDS: 0xff00,
  ABS: 0xfff1,
  COMMON: 0xfff2,
  XINDEX: 0xffff,
} as const;
export const ELFCOMPRESS = { ZLIB: 1, ZSTD: 2 } as const;

export const STB = { LOCAL: 0, GLOBAL: 1, WEAK: 2 } as const;
export const STT = { NOTYPE: 0, OBJECT: 1, FUNC: 2, SECTION: 3, FILE: 4, COMMON: 5, AMDGPU_HSA_KERNEL: 10 } as const;
export const STV = { DEFAULT: 0, INTERNAL: 1, HIDDEN: 2, PROTECTED: 3, ELIMINATE: 6 } as const;

/** The note that holds HSA or PAL metadata as MessagePack. */
export const METADATA_NOTE = { owner: "AMDGPU", type: 32 } as const;

/** The note that held PAL's metadata before that, as pairs of a register and its value. */
export const PAL_REGISTERS_NOTE = { owner: "AMD", type: 12 } as const;

/** With no OS, LLVM takes the first two words of the scratch descriptor from these symbols, which the driver defines. */
export const SCRATCH_SYMBOLS: readonly string[] = ["SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"];

export const EF_AMDGPU_MACH = 0xff;
export const EF_AMDGPU_GENERIC_VERSION_SHIFT = 24;
/** The features of a target id, in its order: two bits of `e_flags` each, or one in code object 3 and outside HSA. */
export const EF_AMDGPU_FEATURES = [
  { name: "sramecc", shift: 10, version3Bit: 0x200 },
  { name: "xnack", shift: 8, version3Bit: 0x100 },
] as const;
export const FEATURE_SETTING = { UNSUPPORTED: 0, ANY: 1, OFF: 2, ON: 3 } as const;

export const R_AMDGPU = {
  NONE: 0,
  ABS32_LO: 1,
  ABS32_HI: 2,
  ABS64: 3,
  REL32: 4,
  REL64: 5,
  ABS32: 6,
  GOTPCREL: 7,
  GOTPCREL32_LO: 8,
  GOTPCREL32_HI: 9,
  REL32_LO: 10,
  REL32_HI: 11,
  RELATIVE64: 13,
  REL16: 14,
} as const;
