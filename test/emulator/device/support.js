import { load, openDevice } from "#api/index.js";
import { DeviceWord } from "#emulator/state/heap-map.js";
import { linesOf } from "../checks/twins.js";

/** `code` is a row's of `twins.js`: it has two pointers, in s[8:9] and s[10:11], the group in s12 and the item in v0. */
export const programOf = (code, fields) => load(linesOf({ code, fields }, true).join("\n"), { name: "k.s" });

/** Gives `work` a device that it need not close. */
export async function withDevice(options, work) {
  const device = await openDevice(options);
  try {
    return await work(device);
  } finally {
    device.close();
  }
}

export function wordsOf(device, buffer) {
  const words = new Uint32Array(buffer.size / 4);
  device.copy(words, buffer);
  return words;
}

/** How many attempts all launches have taken. */
export const attemptsOn = (device) => device.emulator.memory.heap.words[DeviceWord.stamp];

export const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);
