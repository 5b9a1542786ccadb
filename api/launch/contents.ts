import { badInput, WavesanError } from "../../isa/errors.js";
import { constantFill, type Filler, iotaFill, randomFill, seedOfName } from "../elements/fill.js";
import { readNpy } from "../elements/npy.js";
import {
  checkedValue,
  ELEMENT_TYPES,
  type ElementType,
  encodeValues,
  type Tensor,
  tensorOf,
} from "../elements/types.js";
import { type FileReader, pathBeside, readThrough } from "../files.js";
import type { Place } from "../json/place.js";
import { unknownName } from "../wording.js";
import type { Contents, Description } from "./schema.js";
import { type Blob, constantBlob, type Kinds, kindOf, type Pointees, valueBlob } from "./values.js";

/** What a buffer starts with. */
export interface FirstContents extends Blob {
  readonly shape?: readonly number[];
  readonly unset?: boolean;
  /** Set if its type is the one that a NumPy file or a typed array came with, which the launch does not state. */
  readonly hasImpliedType?: boolean;
}

const DESCRIPTION_KINDS: Kinds = {
  count: ["dtype", "fill", "min", "max", "seed"],
  values: ["dtype"],
  file: ["dtype"],
  struct: [],
};
const FILL_WORDS = ["iota", "random", "unset"];

const contentsOfTensor = ({ bytes, type, shape }: Tensor): FirstContents => ({ ...constantBlob(bytes, type), shape });

function fillerOf(description: Description, type: ElementType, name: string): Filler {
  const { fill = 0, seed = seedOfName(name) } = description;
  const [min, max] = [description.min, description.max].map((bound) =>
    bound === undefined ? undefined : checkedValue(bound, type),
  );
  if (fill === "random") return randomFill(type, { seed, min, max });
  if ((min ?? max ?? description.seed) !== undefined) throw badInput('min, max and seed need "fill": "random"');
  if (fill === "iota") return iotaFill(type);
  if (typeof fill === "string" && /^(?!nan$|inf)[a-z]/i.test(fill) && fill !== "unset") {
    throw badInput(unknownName("fill", fill, FILL_WORDS));
  }
  return constantFill(type, checkedValue(fill === "unset" ? 0 : fill, type));
}

/** Turns what a launch says of a buffer's contents into bytes, reading each file once. */
export class ContentsReader {
  private readonly files = new Map<string, Tensor>();

  constructor(
    private readonly launchName: string,
    private readonly readFile: FileReader | undefined,
    private readonly pointees: Pointees,
  ) {}

  async file(written: string, place: Place): Promise<Tensor> {
    const path = pathBeside(this.launchName, written);
    const tensor = this.files.get(path) ?? (await this.readTensor(path, place));
    this.files.set(path, tensor);
    return tensor;
  }

  /** `name` seeds a random fill, so that two buffers differ. */
  async contents(contents: Contents, name: string, place: Place): Promise<FirstContents> {
    if (typeof contents === "string")
      return { ...contentsOfTensor(await this.file(contents, place)), hasImpliedType: true };
    if (ArrayBuffer.isView(contents)) return { ...contentsOfTensor(tensorOf(contents)), hasImpliedType: true };

    kindOf(contents, DESCRIPTION_KINDS, place);
    const { struct, file, values, count = 0 } = contents;
    if (struct) return valueBlob({ struct }, place, this.pointees);
    if (!contents.dtype) throw place.error('needs a "dtype", such as "f32"');
    const type = ELEMENT_TYPES[contents.dtype];
    if (file !== undefined) return this.fileAs(file, type, place.at("file"));
    if (values) return contentsOfTensor({ bytes: place.at("values").blame(() => encodeValues(values, type)), type });
    const write = place.at("fill").blame(() => fillerOf(contents, type, name));
    return { size: count * type.size, align: type.size, type, unset: contents.fill === "unset", write };
  }

  private async fileAs(path: string, type: ElementType, place: Place): Promise<FirstContents> {
    const tensor = await this.file(path, place);
    const { length } = tensor.bytes;
    if (length % type.size !== 0) throw place.error(`${length} bytes are not a whole number of ${type.name} values`);
    const count = tensor.shape?.reduce((product, extent) => product * extent, 1);
    return contentsOfTensor({ ...tensor, type, shape: count === length / type.size ? tensor.shape : undefined });
  }

  private async readTensor(path: string, place: Place): Promise<Tensor> {
    if (/\.npz$/i.test(path)) throw place.error(`${path} is an archive; save each array as a .npy file`);
    const bytes = await readThrough(this.readFile, path).catch((error: WavesanError) => {
      throw place.error(error.message, error.kind);
    });
    try {
      return /\.npy$/i.test(path) ? readNpy(bytes) : { bytes };
    } catch (error) {
      throw error instanceof WavesanError ? place.error(`cannot read ${path}: ${error.message}`) : error;
    }
  }
}
