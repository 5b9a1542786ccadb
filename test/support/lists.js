export const range = (length, make = (index) => index) => Array.from({ length }, (_, index) => make(index));

/** Values for neighbouring registers, by number. */
export const from = (first, values) => Object.fromEntries(values.map((value, index) => [first + index, value]));
