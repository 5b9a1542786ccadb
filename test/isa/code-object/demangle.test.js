import { test } from "uvu";
import * as assert from "uvu/assert";
import { plainName } from "#isa/code-object/demangle.js";

// As llvm-cxxfilt-22 --no-params prints them.
const NAMES = [
  ["_Z3topi", "top"],
  ["_ZN2at12_GLOBAL__N_16hiddenEi", "at::(anonymous namespace)::hidden"],
  ["_ZN2at2ttINS_3BoxEEEvv", "at::tt<at::Box>"],
  ["_ZN2at3useEv", "at::use"],
  ["_ZN2at4eachIDF16_EEvT_", "at::each<_Float16>"],
  ["_ZN2at4eachIDv4_fEEvT_", "at::each<float vector[4]>"],
  ["_ZN2at4eachISt5arrayIPcLm3EEEEvT_", "at::each<std::array<char*, 3ul>>"],
  ["_ZN2at4eachIZNS_3useEvE3$_0EEvT_", "at::each<at::use()::$_0>"],
  ["_ZN2at4eachIZNS_3useEvE3$_1EEvT_", "at::each<at::use()::$_1>"],
  ["_ZN2at4eachIZNS_4hostIfEEvPT_iEUlfiE_EEvS2_", "at::each<void at::host<float>(float*, int)::'lambda'(float, int)>"],
  ["_ZN2at4hostIfEEvPT_i", "at::host<float>"],
  ["_ZN2at4packIJEEEvDpT_", "at::pack<>"],
  [
    "_ZN2at4packIJNS_3BoxIiEENS1_IS2_EEPKNS2_2InEEEEvDpT_",
    "at::pack<at::Box<int>, at::Box<at::Box<int>>, at::Box<int>::In const*>",
  ],
  ["_ZN2at5plainEPf", "at::plain"],
  ["_ZN2at6valuesILin3ELj4ELb1ELNS_2OpE1ELl5EEEvv", "at::values<-3, 4u, true, (at::Op)1, 5l>"],
  ["_ZN2atL5localEv", "at::local"],
];

for (const [symbol, expected] of NAMES) test(`${symbol} is ${expected}`, () => assert.is(plainName(symbol), expected));

for (const [behaviour, symbol, expected] of [
  ["a C name stays", "saxpy", "saxpy"],
  ["a broken name stays", "_ZN9abc", "_ZN9abc"],
  ["arguments that are expressions are left out", "_ZN2at4eachIXadL_Z3topiEEEEvv", "at::each<...>"],
  ["endless nesting does not overflow the stack", `_Z1fI${"P".repeat(50000)}iEvv`, "f<...>"],
]) {
  test(behaviour, () => assert.is(plainName(symbol), expected));
}

test.run();
