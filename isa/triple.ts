// Target triples. Up to LLVM 22 the architecture is `amdgcn`. Later it is `amdgpu`, with the processor's number after it.

/** The source of a regular expression for an architecture. */
export const ARCHITECTURE = String.raw`(?:amdgcn|amdgpu(?:\d+(?:\.[\da-f]+)?)?)`;

const TRIPLE = new RegExp(`^${ARCHITECTURE}(?=-|$)`);

export const isAmdgpuTriple = (triple: string): boolean => TRIPLE.test(triple);

/** gfx942 for `amdgpu9.42`, gfx9-4-generic for `amdgpu9.4`, and gfx11-generic for `amdgpu11`. */
export function processorInTriple(triple: string): string | undefined {
  const [, major, minor = ""] = /^amdgpu(\d+)(?:\.([\da-f]+))?(?=-|$)/.exec(triple) ?? [];
  if (!major) return undefined;
  if (minor.length > 1) return `gfx${major}${minor}`;
  return [`gfx${major}`, minor, "generic"].filter(Boolean).join("-");
}

/** The same triple as every version of LLVM takes it, which names no processor. */
export const withOldArchitecture = (triple: string): string => triple.replace(TRIPLE, "amdgcn");

const SYSTEMS = ["amdhsa", "amdpal", "mesa3d"] as const;
export type System = (typeof SYSTEMS)[number];

/** Absent for any other OS, which LLVM treats as none. */
export function systemInTriple(triple: string): System | undefined {
  const parts = triple.split("-");
  return SYSTEMS.find((system) => parts.includes(system));
}
