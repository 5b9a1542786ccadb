import { recipeFor } from "../waits/recipe.js";

/** Each family that has the message, with a large and a small file of VGPRs where it has both. */
const TARGETS = ["gfx1100", "gfx1102", "gfx1150", "gfx1151", "gfx1200", "gfx1201"];

export const recipe = recipeFor(TARGETS, { highVgprShare: 0.8, storeShare: 0.3 });
