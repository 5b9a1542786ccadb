// Saves a case, ready for `wavesan run kernel.s --launch launch.json`.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { llcFlags } from "./compile.js";
import { describeRecipe } from "./recipe.js";

export function keep(folder, { recipe, kernel, ir, lines, name, surprise }) {
  mkdirSync(folder, { recursive: true });
  const save = (file, contents) => {
    writeFileSync(join(folder, file), contents);
    return file;
  };
  const args = kernel.buffers.map(({ name, contents, expected }) => ({
    buffer: { file: save(`${name}.bin`, contents), dtype: "u8" },
    expect: expected?.length ? save(`${name}.expected.bin`, expected) : undefined,
  }));
  save("launch.json", `${JSON.stringify({ ...kernel.grid, args }, null, 2)}\n`);
  save("kernel.ll", `; llc-22 ${llcFlags(recipe).join(" ")}\n${ir}`);
  save("kernel.s", lines.join("\n"));
  save("surprise.txt", `${surprise}\nseed ${recipe.seed}, ${describeRecipe(recipe)}\n${name}\n`);
}
