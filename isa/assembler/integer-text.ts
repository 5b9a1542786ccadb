const INTEGER = /^(-?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|0|[1-9]\d*)$/i;

/** An integer as LLVM reads one outside expressions, in a flag or in metadata. A leading 0 means octal. */
export function integerIn(text: string): bigint | undefined {
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const magnitude = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  return sign ? -magnitude : magnitude;
}
