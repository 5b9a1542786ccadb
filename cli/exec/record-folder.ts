// A record is written under a hidden name, and gets its own once it is whole. It never takes the place of anything.
import * as fs from "node:fs";
import { join } from "node:path";
import { badInput } from "../../isa/errors.js";
import { claimOutput } from "../file-roles.js";
import { failureTo } from "../files.js";
import { temporaryIn, writeNewFile } from "../output.js";

/** Makes the folder of `--record`, and tries it. Gives its real path, which holds from any working directory. */
export function openRecordFolder(path: string): string {
  if (path === "") throw badInput("--record needs the name of a folder");
  try {
    if (fs.existsSync(path) && !fs.statSync(path).isDirectory())
      throw badInput(`cannot record in ${path}: it is not a directory`);
    claimOutput(path, "--record");
    fs.mkdirSync(path, { recursive: true });
    const folder = fs.realpathSync.native(path);
    const trial = temporaryIn(folder);
    fs.mkdirSync(trial);
    fs.rmdirSync(trial);
    return folder;
  } catch (error) {
    throw failureTo("record in", path, error);
  }
}

/** Of several runs that want one name, only one can make its folder. A rename alone would replace an empty one. */
function claimName(wanted: string): string {
  for (let count = 1; ; count++) {
    const path = count === 1 ? wanted : `${wanted}.${count}`;
    try {
      fs.mkdirSync(path);
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}

/** Gives the new folder's path. It never waits, so no handler of a signal can come in between. */
export function writeFolder(parent: string, name: string, files: ReadonlyMap<string, Uint8Array | string>): string {
  const temporary = temporaryIn(parent);
  try {
    fs.mkdirSync(temporary);
    try {
      for (const [file, contents] of files) writeNewFile(join(temporary, file), contents);
      const path = claimName(join(parent, name));
      fs.renameSync(temporary, path);
      return path;
    } finally {
      fs.rmSync(temporary, { recursive: true, force: true });
    }
  } catch (error) {
    throw failureTo("write in", parent, error);
  }
}
