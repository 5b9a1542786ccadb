import type { Context } from "../context.js";

/** Room in the program's heap, for results that HIP gives as pointers into its own objects. */
export class Loans {
  private readonly byOwner = new WeakMap<object, { readonly address: number; readonly bytes: number }>();

  /** The owner keeps the room that it has, if that is enough. */
  async roomFor(context: Context, owner: object, bytes: number): Promise<number> {
    const loan = this.byOwner.get(owner);
    if (loan && loan.bytes >= bytes) return loan.address;
    await this.end(context, owner);
    const address = Number(await context.thread.host.call("malloc", bytes));
    this.byOwner.set(owner, { address, bytes });
    return address;
  }

  async end({ thread }: Context, owner: object): Promise<void> {
    const loan = this.byOwner.get(owner);
    this.byOwner.delete(owner);
    if (loan) await thread.host.call("free", loan.address);
  }
}
