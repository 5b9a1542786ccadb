export const KINDS = [];
