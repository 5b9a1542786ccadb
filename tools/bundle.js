// Bundles the command, because Node takes longer to find hundreds of modules than wavesan takes to run a small kernel.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const FOR_NODE = { bundle: true, platform: "node", target: "node20", outdir: "dist/bin", logLevel: "warning" };
const AS_SCRIPT = { ...FOR_NODE, format: "cjs", outExtension: { ".js": ".cjs" }, entryNames: "[name]" };

/** Runs whose functions go into the saved bytecode. All others are compiled when they are first called. */
const SAMPLE_RUNS = [
  "run programs/kernels/missing-wait.s --launch programs/kernels/add.json --engine cycle",
  "run programs/kernels/saxpy-gfx1100.hsaco --launch programs/kernels/saxpy.json --jit-mode eager --format json",
  "run programs/kernels/block-sum-gfx942.hsaco --launch programs/kernels/block-sum.json --jit-mode eager",
  "run programs/rules/callee-saved/mended.s --launch programs/rules/callee-saved/launch.json --jit-mode eager",
  "run tools/typical-kernel.s --launch tools/typical-kernel.json",
  "lint programs/kernels/saxpy-gfx1100.hsaco",
  "lint programs/kernels/block-sum-gfx942.hsaco",
  "lint programs/kernels/missing-wait.s",
  "lint programs/rules/callee-saved/mended.s",
];

/** Generated tables are most of the code, and a run needs one or two. They stay files of their own. */
const tables = new Set();
const keepTablesApart = {
  name: "keep-tables-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /\.generated\.js$/ }, ({ path, resolveDir }) => {
      tables.add(join(resolveDir, path).replace(/js$/, "ts"));
      return { external: true, path: `./${basename(path, ".js")}.cjs` };
    }),
};

/** The bundle for `lint` never loads another command, or a worker. */
const keepOnlyLint = {
  name: "keep-only-lint",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/commands\/|worker\.js$/ }, ({ path, kind }) =>
      kind === "dynamic-import" && basename(path) !== "lint.js" ? { external: true } : undefined,
    ),
};

rmSync("dist/bin", { recursive: true, force: true });
const starters = ["wavesan", "worker", "fuzz-worker"].map((out) => ({ in: "cli/start.cts", out }));
await build({ ...FOR_NODE, format: "cjs", entryPoints: starters });
writeFileSync("dist/bin/package.json", JSON.stringify({ type: "commonjs" }));
// A bundle is one function, which `cli/start.cts` calls.
const bundle = (out, plugins) =>
  build({
    ...AS_SCRIPT,
    entryPoints: [{ in: "cli/entry.ts", out }],
    banner: { js: '(function (require, startUrl) { "use strict";' },
    footer: { js: "})" },
    define: { "import.meta.url": "startUrl" },
    supported: { "dynamic-import": false },
    minifyWhitespace: true,
    lineLimit: 200,
    // jsonc-parser's main file hides its imports from a bundler.
    mainFields: ["module", "main"],
    plugins,
  });
await bundle("entry", [keepTablesApart]);
await bundle("lint", [keepTablesApart, keepOnlyLint]);
await build({ ...AS_SCRIPT, entryPoints: [...tables] });

// The script and the style sheet that `--html` puts into each page.
await build({
  entryPoints: ["report/html/page/main.ts", "report/html/page/style.css"],
  outdir: "dist/page",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  logLevel: "warning",
});

for (const sample of SAMPLE_RUNS) execFileSync(process.execPath, ["tools/save-bytecode.js", ...sample.split(" ")]);
