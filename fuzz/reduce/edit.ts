import type { Subject } from "../generate/index.js";
import type { Program } from "../program/program.js";

/** Lists the changes of one kind. Each is made only when its turn comes. */
export type Edits = (subject: Subject) => (() => Program)[];
