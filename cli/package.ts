import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// Found by the package's own name, because the bundle and the plain build lie at different depths.
const requireHere = createRequire(import.meta.url);
const MANIFEST = "wavesan/package.json";

export const packageVersion = (): string => requireHere(MANIFEST).version;
export const packagePath = (path: string): string => join(dirname(requireHere.resolve(MANIFEST)), path);
