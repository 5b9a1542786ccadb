import { ratio } from "../../emulator/profile/sums.js";

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** A mean, with a decimal only where it is small. */
export function mean(total: number, count: number): number {
  const value = ratio(total, count);
  return value < 100 ? Math.round(10 * value) / 10 : Math.round(value);
}

export const baseName = (file: string): string => file.slice(file.search(/[^/\\]*$/));
