/** A form is spelt in small letters, or is a way of addressing, a tuple's size or an image's count of operands. */
const FORM = /_([a-z]\w*|V\d+\w*|(VBUFFER_)?(ADDR64|OFFSET|OFFEN|IDXEN|BOTHEN)\w*|SADDR\w*)(\/\d+)?$/;

/** What all the forms of an opcode have in common: `V_ADD_F16` of `V_ADD_F16_t16_e64`. */
export const stemOf = (opcode: string): string => opcode.replace(FORM, "");
