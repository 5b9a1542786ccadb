// `amd_kernel_code_t`, the header that stands before each of Mesa's kernels in place of a descriptor.
import { DESCRIPTOR_FIELDS, type DescriptorFieldName } from "./descriptor-fields.js";

export const HEADER_BYTES = 256;

export interface HeaderField {
  /** The offset of the dword that holds it. One of 64 bits has two. */
  readonly byte: number;
  readonly shift: number;
  readonly width: number;
}

const bits = (byte: number, shift: number, width = 1): HeaderField => ({ byte, shift, width });
const whole = (offset: number, bytes: number): HeaderField => bits(offset - (offset % 4), 8 * (offset % 4), 8 * bytes);
/** The header has RSRC1, RSRC2 and the first properties where a descriptor has them. */
const asInDescriptor = (name: DescriptorFieldName): HeaderField => DESCRIPTOR_FIELDS[name];

const RSRC1 = 48;
const RSRC2 = 52;
const PROPERTIES = 56;

/** By their names in assembly. */
export const HEADER_FIELDS = {
  amd_code_version_major: whole(0, 4),
  amd_code_version_minor: whole(4, 4),
  amd_machine_kind: whole(8, 2),
  amd_machine_version_major: whole(10, 2),
  amd_machine_version_minor: whole(12, 2),
  amd_machine_version_stepping: whole(14, 2),
  kernel_code_entry_byte_offset: whole(16, 8),
  kernel_code_prefetch_byte_size: whole(32, 8),
  granulated_workitem_vgpr_count: asInDescriptor("vgprBlocks"),
  granulated_wavefront_sgpr_count: asInDescriptor("sgprBlocks"),
  priority: bits(RSRC1, 10, 2),
  float_mode: bits(RSRC1, 12, 8),
  priv: bits(RSRC1, 20),
  enable_dx10_clamp: asInDescriptor("dx10Clamp"),
  debug_mode: bits(RSRC1, 22),
  enable_ieee_mode: asInDescriptor("ieeeMode"),
  enable_wgp_mode: asInDescriptor("workGroupProcessorMode"),
  enable_mem_ordered: asInDescriptor("memoryOrdered"),
  enable_fwd_progress: asInDescriptor("forwardProgress"),
  enable_sgpr_private_segment_wave_byte_offset: asInDescriptor("scratchWaveOffset"),
  user_sgpr_count: asInDescriptor("userSgprCount"),
  enable_trap_handler: bits(RSRC2, 6),
  enable_sgpr_workgroup_id_x: asInDescriptor("groupIdX"),
  enable_sgpr_workgroup_id_y: asInDescriptor("groupIdY"),
  enable_sgpr_workgroup_id_z: asInDescriptor("groupIdZ"),
  enable_sgpr_workgroup_info: asInDescriptor("groupInfo"),
  enable_vgpr_workitem_id: asInDescriptor("lastWorkItemId"),
  enable_exception_msb: bits(RSRC2, 13, 2),
  granulated_lds_size: bits(RSRC2, 15, 9),
  enable_exception: bits(RSRC2, 24, 7),
  enable_sgpr_private_segment_buffer: asInDescriptor("scratchDescriptor"),
  enable_sgpr_dispatch_ptr: asInDescriptor("dispatchPointer"),
  enable_sgpr_queue_ptr: asInDescriptor("queuePointer"),
  enable_sgpr_kernarg_segment_ptr: asInDescriptor("kernargPointer"),
  enable_sgpr_dispatch_id: asInDescriptor("dispatchId"),
  enable_sgpr_flat_scratch_init: asInDescriptor("flatScratchInit"),
  enable_sgpr_private_segment_size: asInDescriptor("privateSegmentSize"),
  enable_sgpr_grid_workgroup_count_x: bits(PROPERTIES, 7),
  enable_sgpr_grid_workgroup_count_y: bits(PROPERTIES, 8),
  enable_sgpr_grid_workgroup_count_z: bits(PROPERTIES, 9),
  enable_wavefront_size32: asInDescriptor("wave32"),
  enable_ordered_append_gds: bits(PROPERTIES, 16),
  private_element_size: bits(PROPERTIES, 17, 2),
  is_ptr64: bits(PROPERTIES, 19),
  is_dynamic_callstack: bits(PROPERTIES, 20),
  is_debug_enabled: bits(PROPERTIES, 21),
  is_xnack_enabled: bits(PROPERTIES, 22),
  workitem_private_segment_byte_size: whole(60, 4),
  workgroup_group_segment_byte_size: whole(64, 4),
  gds_segment_byte_size: whole(68, 4),
  kernarg_segment_byte_size: whole(72, 8),
  workgroup_fbarrier_count: whole(80, 4),
  wavefront_sgpr_count: whole(84, 2),
  workitem_vgpr_count: whole(86, 2),
  reserved_vgpr_first: whole(88, 2),
  reserved_vgpr_count: whole(90, 2),
  reserved_sgpr_first: whole(92, 2),
  reserved_sgpr_count: whole(94, 2),
  debug_wavefront_private_segment_offset_sgpr: whole(96, 2),
  debug_private_segment_buffer_sgpr: whole(98, 2),
  kernarg_segment_alignment: whole(100, 1),
  group_segment_alignment: whole(101, 1),
  private_segment_alignment: whole(102, 1),
  wavefront_size: whole(103, 1),
  call_convention: whole(104, 4),
  runtime_loader_kernel_symbol: whole(120, 8),
} as const satisfies Record<string, HeaderField>;

export type HeaderFieldName = keyof typeof HEADER_FIELDS;
