import { fail, type StatusName } from "./status.js";

/** No process maps these addresses, and no buffer has them. No handle is used twice. */
let nextHandle = 0x1e00 * 2 ** 32;

/** The objects of one kind that a program holds opaque pointers to. */
export class Handles<Item> {
  private readonly items = new Map<number, Item>();
  private readonly handles = new Map<Item, number>();

  constructor(private readonly ifUnknown: StatusName) {}

  get all(): Item[] {
    return [...this.items.values()];
  }

  /** An item keeps the handle that it has. */
  add(item: Item): number {
    const known = this.handles.get(item);
    if (known) return known;
    nextHandle += 16;
    this.items.set(nextHandle, item);
    this.handles.set(item, nextHandle);
    return nextHandle;
  }

  find(handle: number): Item | undefined {
    return this.items.get(handle);
  }

  get(handle: number): Item {
    return this.find(handle) ?? fail(this.ifUnknown);
  }

  delete(item: Item): void {
    this.items.delete(this.handles.get(item) ?? 0);
    this.handles.delete(item);
  }
}
