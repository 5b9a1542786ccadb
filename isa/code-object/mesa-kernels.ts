import { badInput } from "../errors.js";
import { ByteReader, hex } from "./byte-reader.js";
import { plainName } from "./demangle.js";
import { decodeDescriptor } from "./descriptor.js";
import { readField } from "./descriptor-fields.js";
import { STT } from "./elf-constants.js";
import type { KernelSource } from "./hsa-kernels.js";
import { isCode, readerAt } from "./image.js";
import { HEADER_BYTES, HEADER_FIELDS, type HeaderFieldName } from "./kernel-header.js";
import type { Kernel } from "./types.js";

/** One kernel for each `amd_kernel_code_t` header that has code after it. */
export function mesaKernels(source: KernelSource): Kernel[] {
  return source.image.symbols.flatMap(({ name, type, address, size }) =>
    type === STT.AMDGPU_HSA_KERNEL && address !== undefined && size !== HEADER_BYTES
      ? readKernel(source, name, address)
      : [],
  );
}

function readKernel(source: KernelSource, name: string, address: number): Kernel {
  const what = `${source.name}: the header of ${name}`;
  const header = readerAt(source.image.segments, address, what).take(HEADER_BYTES);
  const value = (name: HeaderFieldName): number => {
    const field = HEADER_FIELDS[name];
    return field.width > 32 ? new ByteReader(header, what, field.byte).i64() : readField(header, field);
  };
  const entry = address + value("kernel_code_entry_byte_offset");
  if (!isCode(source.image, entry)) throw badInput(`${what} puts its entry at ${hex(entry)}, where there is no code`);
  const { descriptor, waveSize } = decodeDescriptor(header, source.target);
  return {
    name,
    plainName: plainName(name),
    entry,
    headerAddress: address,
    waveSize,
    descriptor: {
      ...descriptor,
      ldsBytes: value("workgroup_group_segment_byte_size"),
      scratchBytes: value("workitem_private_segment_byte_size"),
      kernargBytes: value("kernarg_segment_byte_size"),
      usesDynamicStack: value("is_dynamic_callstack") !== 0,
      kernargPreload: { offset: 0, length: 0 },
      accumOffset: undefined,
    },
    // A header that is written by hand often leaves the counts at 0.
    metadata: {
      vgprCount: value("workitem_vgpr_count") || undefined,
      sgprCount: value("wavefront_sgpr_count") || undefined,
    },
  };
}
