import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { type FailureKind, WavesanError } from "../../isa/errors.js";

type Step = string | number;

/** A value's position in a JSON document, from which an error gets its file, line and path. */
export class Place {
  /** `text` is absent if the document was given as an object. */
  constructor(
    private readonly fileName: string,
    private readonly text?: string,
    private readonly path: readonly Step[] = [],
  ) {}

  at(...steps: Step[]): Place {
    return new Place(this.fileName, this.text, [...this.path, ...steps]);
  }

  error(message: string, kind: FailureKind = "input"): WavesanError {
    const path = this.path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("");
    const parts = [this.fileAndLine(), path.replace(/^\./, ""), message];
    return new WavesanError(kind, parts.filter(Boolean).join(": "));
  }

  /** Runs `work`, and adds this place to an error that it throws. */
  blame<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw error instanceof WavesanError ? this.error(error.message, error.kind) : error;
    }
  }

  private fileAndLine(): string {
    const root = this.text && parseTree(this.text, [], { allowTrailingComma: true });
    if (!root) return this.fileName;
    // A missing key is shown at the object that lacks it.
    const nodes = this.path.map((_, index) => findNodeAtLocation(root, this.path.slice(0, index + 1)));
    const { offset } = nodes.findLast(Boolean) ?? root;
    return `${this.fileName}:${this.text?.slice(0, offset).split(/\r\n?|\n/).length}`;
  }
}
