// Paths as SARIF's URIs. Section numbers are those of the OASIS standard.
import { posix } from "node:path";
import type { ArtifactLocation, Run } from "sarif";
import { type RenderOptions, STANDARD_INPUT_NAME } from "./report.js";

const WORKING_DIRECTORY = "PWD";
/** Debug information has the paths of the machine that compiled the code, which may have run Windows. */
const DRIVE = /^([a-z]:)(\/.*)/is;
const NETWORK_SHARE = /^\\\\([^\\]+)(.*)/s;

type RealPath = RenderOptions["realPath"];

const slashed = (path: string): string => path.replaceAll("\\", "/");
const encoded = (path: string): string => posix.normalize(slashed(path)).split("/").map(encodeURIComponent).join("/");

/** Only the file system knows where `..` leads from a symbolic link (3.10.2). Another host is never asked. */
const climbsLocally = (path: string): boolean => path.split("/").includes("..") && !path.startsWith("//");

export function artifactAt(written: string, realPath: RealPath): ArtifactLocation {
  if (written === STANDARD_INPUT_NAME) return { uri: encoded(written) };
  const path = (climbsLocally(slashed(written)) && realPath(written)) || written;
  const [, drive, onDrive] = DRIVE.exec(slashed(path)) ?? [];
  if (drive) return { uri: `file:///${drive}${encoded(onDrive)}` };
  const [, host, onHost] = NETWORK_SHARE.exec(path) ?? [];
  if (host) return { uri: `file://${encodeURIComponent(host)}${encoded(onHost)}` };
  const uri = encoded(path);
  return uri.startsWith("/") ? { uri: `file://${uri}` } : { uri, uriBaseId: WORKING_DIRECTORY };
}

/** What relative URIs start from. It ends in one slash (3.14.14). */
export function uriBases(realPath: RealPath): Run["originalUriBaseIds"] {
  const directory = realPath(".");
  return directory ? { [WORKING_DIRECTORY]: artifactAt(`${directory}/`, realPath) } : undefined;
}
