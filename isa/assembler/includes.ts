import { type SourceLine, splitLines } from "./source-lines.js";
import type { AssembleOptions, IncludedFile } from "./statement.js";

/** The files that a source names. Each is fetched and split once, however often it is included. */
export class Includes {
  private readonly files = new Map<string, IncludedFile | undefined>();
  private readonly lines = new Map<string, readonly SourceLine[]>();

  constructor(private readonly resolve: AssembleOptions["resolveInclude"]) {}

  async find(path: string, from: string): Promise<IncludedFile | undefined> {
    const key = `${from}\0${path}`;
    if (!this.files.has(key)) this.files.set(key, await this.resolve?.(path, from));
    return this.files.get(key);
  }

  linesOf({ fileName, bytes }: IncludedFile): readonly SourceLine[] {
    const lines = this.lines.get(fileName) ?? splitLines(new TextDecoder().decode(bytes), fileName);
    this.lines.set(fileName, lines);
    return lines;
  }
}
