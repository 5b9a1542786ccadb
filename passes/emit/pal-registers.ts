import { DESCRIPTOR_FIELDS, SGPR_GRANULE, vgprGranule } from "../../isa/code-object/descriptor-fields.js";
import { totalSgprs, vectorCount } from "../count-resources/declared.js";
import type { MachineFunction, MachineModule, Resources } from "../ir/module.js";

export interface PalRegister {
  readonly address: number;
  readonly name: string;
}

export const COMPUTE_RSRC1: PalRegister = { address: 0x2e12, name: "COMPUTE_PGM_RSRC1" };

/** Each stage's RSRC2 is the next register. */
export const STAGE_RSRC1: ReadonlyMap<string, PalRegister> = new Map([
  ["cs", COMPUTE_RSRC1],
  ["ps", { address: 0x2c0a, name: "SPI_SHADER_PGM_RSRC1_PS" }],
  ["vs", { address: 0x2c4a, name: "SPI_SHADER_PGM_RSRC1_VS" }],
  ["gs", { address: 0x2c8a, name: "SPI_SHADER_PGM_RSRC1_GS" }],
  ["es", { address: 0x2cca, name: "SPI_SHADER_PGM_RSRC1_ES" }],
  ["hs", { address: 0x2d0a, name: "SPI_SHADER_PGM_RSRC1_HS" }],
  ["ls", { address: 0x2d4a, name: "SPI_SHADER_PGM_RSRC1_LS" }],
]);

/** The bits of RSRC1 that give the register counts. */
export function registerBlocks(resources: Resources, { waveSize }: MachineFunction, module: MachineModule) {
  const { vgprBlocks, sgprBlocks } = DESCRIPTOR_FIELDS;
  const blocks = (count: number, granule: number): number => Math.ceil(Math.max(count, 1) / granule) - 1;
  const vgprs = blocks(vectorCount(resources, module), vgprGranule(module.target, waveSize));
  const sgprs = sgprBlocks.existsOn(module.target) ? blocks(totalSgprs(resources, module), SGPR_GRANULE) : 0;
  return { mask: 2 ** (vgprBlocks.width + sgprBlocks.width) - 1, value: vgprs | (sgprs << sgprBlocks.shift) };
}
