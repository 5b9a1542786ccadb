/** The barrier instructions that a wave has signalled. */
export class BarrierTrail {
  private readonly addresses = new Set<number>();
  last: number | undefined;

  add(address: number): void {
    this.addresses.add(address);
    this.last = address;
  }

  /**
   * Whether the wave has left behind the instruction at which another met it. Ping-pong schedules stagger their waves so,
   * and leave LDS reads pending across the barrier on purpose: a write that follows joins the same queue.
   */
  runsAheadOf(address: number): boolean {
    return address !== this.last && this.addresses.has(address);
  }
}
