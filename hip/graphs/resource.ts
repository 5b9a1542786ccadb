import type { Context } from "../context.js";
import type { Operation } from "../streams/stream.js";

/** Something that lasts while graphs or the program hold it: a user object, or the address of an allocation node. */
export class Resource {
  private launches: Operation[] = [];

  constructor(
    public holders: number,
    private readonly destroy: (context: Context) => Promise<unknown>,
  ) {}

  /** It must outlast this launch of a graph. */
  noteLaunch(end: Operation): void {
    this.launches = [...this.launches, end].filter(({ pending }) => pending);
  }

  async release(context: Context, count: number): Promise<void> {
    if (count > this.holders) return;
    this.holders -= count;
    if (this.holders > 0) return;
    await Promise.all(this.launches.map(({ pending }) => pending));
    await this.destroy(context);
  }
}
