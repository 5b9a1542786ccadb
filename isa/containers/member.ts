/** A file inside a container, under the name that the container gives it. */
export interface Member {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** One of the bundles that lie end to end in a file or section. */
export interface Bundle {
  readonly members: readonly Member[];
  /** How many bytes it takes there. */
  readonly size: number;
}
