/**
 * Makes the items of a container one stop for Tab, within which `keys`, Home and End move. `reach` is told of the item
 * that a key has gone to.
 */
export function rove(
  container: HTMLElement,
  selector: string,
  keys: readonly [back: string, forth: string],
  reach?: (item: HTMLElement) => void,
): void {
  const items = (): HTMLElement[] => [...container.querySelectorAll<HTMLElement>(`${selector}:not([hidden])`)];
  container.addEventListener("focusin", ({ target }) => {
    if (!(target as HTMLElement).matches(selector)) return;
    for (const item of items()) item.tabIndex = item === target ? 0 : -1;
  });
  container.addEventListener("keydown", (event) => {
    const all = items();
    const place = all.indexOf(event.target as HTMLElement);
    const places: Record<string, number> = { [keys[0]]: place - 1, [keys[1]]: place + 1, Home: 0, End: all.length - 1 };
    if (place < 0 || !(event.key in places)) return;
    event.preventDefault();
    const next: HTMLElement | undefined = all[places[event.key]];
    next?.focus();
    if (next) reach?.(next);
  });
}
