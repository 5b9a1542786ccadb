import { existsSync, readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const SHARED = fileURLToPath(new URL("../../../../shared/", import.meta.url));

/** The folders of a shared collection that hold a file, as paths that end in a slash. */
export function foldersWith(collection, file) {
  const folders = readdirSync(SHARED + collection).map((name) => `${SHARED}${collection}/${name}/`);
  return folders.filter((folder) => existsSync(folder + file));
}

export const launchIn = (folder) => ({
  launch: readFileSync(`${folder}launch.json`),
  launchName: `${folder}launch.json`,
  readFile: readFileSync,
});
