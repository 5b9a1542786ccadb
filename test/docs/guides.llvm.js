// The guide's scripts need a project around them, which test/cli/recipes.llvm.js makes.
import { test } from "uvu";
import { follow } from "./follow.js";

const GUIDE = "docs/guides/llvm.md";

test(`the commands of ${GUIDE} end and print as it says`, () => follow(GUIDE));

test.run();
