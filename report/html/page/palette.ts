import type { StallCause, Stalls } from "../../../emulator/profile/causes.js";

// Mid tones, which serve on light and dark pages. Memory is warm, the ALUs are blue, and the rest is grey or violet.

export const ISSUE_COLOUR = "#3fae7c";

export const STALL_COLOURS: Readonly<Record<StallCause, string>> = {
  "vector-memory": "#ef8a4c",
  lds: "#e6bb3f",
  "scalar-memory": "#e287ae",
  export: "#b98d68",
  "counter-full": "#d9594c",
  barrier: "#a68be0",
  dependency: "#7fb4ea",
  "alu-busy": "#5389d8",
  "transcendental-busy": "#4fc0cf",
  "matrix-busy": "#7a7fe0",
  "memory-busy": "#c2703d",
  arbitration: "#a9b4c2",
  branch: "#b3c26b",
  sleep: "#858c96",
};

const COUNTER_COLOURS = ["#6aa5d8", "#63b8b0", "#9d9ad8", "#8fb0c0"];

export const counterColour = (counter: number): string => COUNTER_COLOURS[counter % COUNTER_COLOURS.length];

/** Costliest first. */
export const rankedStalls = (stalls: Stalls): [StallCause, number][] =>
  (Object.entries(stalls) as [StallCause, number][]).sort(([, a], [, b]) => b - a);

/** A colour of the style sheet. */
export const themeColour = (name: "ink" | "faint" | "rule" | "fault" | "accent"): string =>
  getComputedStyle(document.body).getPropertyValue(`--${name}`);
