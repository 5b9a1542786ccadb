/** A racy launch would spend its time on counting, so an access that has been reported this often is left alone. */
const MOST_REPORTS = 256;

/** How often each access has been reported in an attempt, by `Site.idOf`. */
export class Tally {
  private readonly counts = new Map<number, number>();

  add(id: number): void {
    this.counts.set(id, (this.counts.get(id) ?? 0) + 1);
  }

  isFull(id: number): boolean {
    return (this.counts.get(id) ?? 0) >= MOST_REPORTS;
  }
}
