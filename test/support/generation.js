/** As AMD's guides number it. Tests state their expectations by this, and not by the features that they test. */
export const generationOf = ({ name }) => Number(/^gfx(9|1\d)/.exec(name)[1]);
