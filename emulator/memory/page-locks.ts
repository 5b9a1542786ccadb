import { Code, type Local, signature } from "../wasm/code.js";
import { type Callable, ModuleBuilder } from "../wasm/module.js";
import { I32, Type } from "../wasm/opcodes.js";
import { REGION_TABLE_END } from "./region-entry.js";

// A lock for each page of the heap, under which threads update a shadow of that page. What a thread holds is a *key*: the
// sum of the numbers of two pages, which are the same or neighbours. Key 0 is nothing.

const PAGE_SHIFT = 14;
const PAGE_LOCKS = REGION_TABLE_END;
export const PAGE_LOCKS_END = PAGE_LOCKS + 4 * 2 ** (32 - PAGE_SHIFT);

/** Takes the key that is held and the one that is wanted, and gives the second. */
export const HOLD_SIGNATURE = signature([Type.i32, Type.i32]);
const [HELD, WANTED] = [0, 1];

/** Pushes the key for some bytes, which are at most a page. */
export function pushPageKey(code: Code, host: Local, offset: number, bytes: number): Code {
  for (const byte of [0, bytes - 1])
    code
      .get(host)
      .i32(offset + byte)
      .op(I32.add)
      .i32(PAGE_SHIFT)
      .op(I32.shrU);
  return code.op(I32.add);
}

function forEachLock(code: Code, key: Local, emit: (pushLock: () => Code) => void): void {
  const lockOf = (page: number) => (): Code =>
    code.get(key).i32(page).op(I32.add).i32(1).op(I32.shrU).i32(2).op(I32.shl);
  code.get(key).if(() => {
    emit(lockOf(0));
    code
      .get(key)
      .i32(1)
      .op(I32.and)
      .if(() => emit(lockOf(1)));
  });
}

/** Locks are taken in rising order, and only while no other is held. */
export function buildHold(memory: WebAssembly.Memory): Callable {
  const code = new Code(HOLD_SIGNATURE);
  forEachLock(code, HELD, (pushLock) => pushLock().i32(0).memory(I32.atomicStore, PAGE_LOCKS, 2));
  forEachLock(code, WANTED, (pushLock) =>
    code.loop((again) => pushLock().i32(1).memory(I32.exchange, PAGE_LOCKS, 2).brIf(again)),
  );
  return new ModuleBuilder(memory).build(code.get(WANTED), "hold pages");
}
