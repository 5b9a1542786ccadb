import { readFileSync } from "node:fs";
import * as assert from "uvu/assert";
import { loadCodeObject } from "#isa/code-object/load.js";
import { WavesanError } from "#isa/errors.js";

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
export const load = (name) => loadCodeObject(fixture(name), name);

/** Asserts that `action` throws a WavesanError of this kind. */
export function assertRefuses(action, kind, message) {
  let thrown;
  try {
    action();
  } catch (error) {
    thrown = error;
  }
  assert.instance(thrown, WavesanError);
  assert.match(thrown.message, message);
  assert.is(thrown.kind, kind);
}
