/** The descriptor of the kernel `k`, from the names and values of its `.amdhsa_` fields. */
export function descriptorText(fields) {
  const lines = Object.entries(fields).map(([name, value]) => `.amdhsa_${name} ${value}`);
  return [".rodata", ".p2align 6", ".amdhsa_kernel k", ...lines, ".end_amdhsa_kernel"].join("\n");
}
