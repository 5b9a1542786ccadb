import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Both the bundle and the plain build of this file lie two folders down. */
export const packagePath = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const packageVersion = (): string => JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;
