import { type Matrix, type MatrixProduct, SCALE_SPAN } from "../../../isa/semantics/matrix/product.js";
import type { Wave } from "../../state/wave.js";
import { Code } from "../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../wasm/module.js";
import { Type } from "../../wasm/opcodes.js";
import type { LastingMachine } from "../machine.js";
import { multiplyAddOf } from "./arithmetic.js";
import { Multiplier } from "./multiply.js";
import { Packer } from "./packing.js";
import { Panel } from "./panel.js";

// Each kind of product becomes one WebAssembly function, whose parameters are the addresses of its registers. It
// unpacks the operands into panels, multiplies those, and packs the result, so any registers may overlap.

/** The panels of the largest product take 21 KiB. */
const PANEL_BYTES = 32 << 10;

/** In the order of the function's parameters. */
const matricesOf = ({ a, b, c, d, places, scales }: MatrixProduct): (Matrix | undefined)[] => [
  a,
  b,
  c,
  d,
  places,
  scales?.a,
  scales?.b,
];

function compile(product: MatrixProduct, { heap, memory }: LastingMachine): Callable {
  const { blocks, size, depth, places, scales } = product;
  const matrices = matricesOf(product);
  const code = new Code({ params: matrices.map(() => Type.i32) });
  const module = new ModuleBuilder(heap.memory);
  const packer = new Packer(code, product.waveSize);

  let free = memory.allocator.allocate(PANEL_BYTES, "a matrix product");
  function unpacked(matrix: Matrix, length: number, span = 1): Panel {
    const panel = new Panel(free, blocks, length / span, size, matrix.type.arithmetic === "f64" ? 8 : 4);
    free = panel.end;
    packer.unpack({ matrix, registers: matrices.indexOf(matrix), panel, span });
    return panel;
  }

  const panels = {
    a: unpacked(product.a, depth),
    b: unpacked(product.b, places ? 2 * depth : depth),
    c: unpacked(product.c, size),
    places: places && unpacked(places, depth),
    aScales: scales && unpacked(scales.a, depth, SCALE_SPAN),
    bScales: scales && unpacked(scales.b, depth, SCALE_SPAN),
  };
  new Multiplier(code, product, panels, multiplyAddOf(product.a.type, code, module)).emit();
  packer.pack({ matrix: product.d, registers: matrices.indexOf(product.d), panel: panels.c, span: 1 });
  return module.build(code, "matrix");
}

const compiled = new WeakMap<LastingMachine, Map<string, Callable>>();

/** A function that runs the product on a wave of that machine. */
export function prepareMatrix(product: MatrixProduct, machine: LastingMachine): (wave: Wave) => void {
  const functions = compiled.get(machine) ?? new Map<string, Callable>();
  const multiply = functions.get(product.key) ?? compile(product, machine);
  compiled.set(machine, functions.set(product.key, multiply));

  const offsetOf = (matrix?: Matrix) => (typeof matrix?.source === "number" ? 4 * product.waveSize * matrix.source : 0);
  const [a, b, c, d, places, aScales, bScales] = matricesOf(product).map(offsetOf);
  return (wave) => {
    const file = wave.vectors << 2;
    multiply(file + a, file + b, file + c, file + d, file + places, file + aScales, file + bScales);
  };
}
