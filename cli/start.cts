#!/usr/bin/env node
// Starts the bundled command, or one of its workers, from the bytecode that the build saved. Parsing the bundle would
// take longer than running a small kernel. Node starts CommonJS sooner than an ES module.
import fs = require("node:fs");
import url = require("node:url");
import v8 = require("node:v8");
import vm = require("node:vm");

/** `lint` has a bundle of its own: it needs little of the emulator, and every function takes time to load. */
const bundle = process.argv[2] === "lint" ? "lint" : "entry";

/** Bytecode suits only the Node, the CPU and the V8 flags that it was saved with. With others the bundle is parsed. */
const bytecodePath = (): string => `${__dirname}/${bundle}-${process.version}-${v8.cachedDataVersionTag()}.bytecode`;

const filename = `${__dirname}/${bundle}.cjs`;
const cachedData = fs.existsSync(bytecodePath()) ? fs.readFileSync(bytecodePath()) : undefined;
const script = new vm.Script(fs.readFileSync(filename, "latin1"), { filename, cachedData });
script.runInThisContext()(require, url.pathToFileURL(__filename).href);

export = { bytecodePath, script };
