/** A racy launch would spend its time on counting, so an access that has been reported this often is left alone. */
const MOST_REPORTS = 256;

/** How often each access has been reported in an attempt. */
export class Tally {
  private readonly counts = new Map<number, number>();

  add(access: number): void {
    this.counts.set(access, (this.counts.get(access) ?? 0) + 1);
  }

  has(access: number): boolean {
    return this.counts.has(access);
  }

  isFull(access: number): boolean {
    return (this.counts.get(access) ?? 0) >= MOST_REPORTS;
  }
}
