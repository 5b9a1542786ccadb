/** A string becomes a text node, never markup. */
export type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">>,
  ...children: readonly Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

export const box = (className: string, ...children: readonly Child[]): HTMLElement =>
  element("div", { className }, ...children);

export const text = (className: string, ...children: readonly Child[]): HTMLElement =>
  element("span", { className }, ...children);

/** A part of a bar, as wide as its share of the whole. */
export function segment(colour: string, share: number): HTMLElement {
  const made = text("segment");
  made.style.background = colour;
  made.style.width = `${100 * share}%`;
  return made;
}

const NUMBERS = new Intl.NumberFormat("en");

export const figure = (value: number): string => NUMBERS.format(Math.round(value));
export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));

export const classes = (...names: readonly (string | false | undefined)[]): string => names.filter(Boolean).join(" ");

export const swatch = (colour: string): HTMLElement => text("swatch", segment(colour, 1));

/** A click that ends a selection of text is not meant to choose anything. */
export const isSelectingText = (): boolean => getSelection()?.isCollapsed === false;
