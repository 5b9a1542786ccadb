import { FAMILIES } from "#isa/targets/table.js";
import { recipeFor } from "../waits/recipe.js";

export const recipe = recipeFor(FAMILIES, { highVgprShare: 0.1, storeShare: 0 });
