// Bundles the command, because Node takes longer to find hundreds of modules than wavesan takes to run a small kernel.
import { rmSync } from "node:fs";
import { build } from "esbuild";

const entries = { wavesan: "cli/main.ts", worker: "emulator/threads/worker.ts" };

rmSync("dist/bin", { recursive: true, force: true });
await build({
  entryPoints: entries,
  outdir: "dist/bin",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // jsonc-parser's main file hides its imports from a bundler.
  mainFields: ["module", "main"],
  logLevel: "warning",
  // CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
});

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
