import { box, clamp, element, isSelectingText } from "../dom.js";

/** In pixels, as in the style sheet. */
const ROW_HEIGHT = 18;

export interface RowHandler<Row> {
  render(row: Row): HTMLElement;
  /** By a click, Enter or Space. */
  choose(row: Row): void;
  /** Undefined when the pointer leaves. */
  hover(row: Row | undefined): void;
  /** The keyboard has moved the cursor. */
  reach(row: Row): void;
}

/**
 * A list of any length with a cursor. Only the rows in view are in the document, so the list itself keeps the
 * keyboard's focus, and no change of rows can lose it.
 */
export class RowList<Row> {
  readonly root: HTMLElement;
  private readonly window = box("rows");
  private readonly sheet = box("sheet", this.window);
  private shown: readonly Row[] = [];
  private cursorPlace = 0;
  /** False once the reader has scrolled away. Until then the cursor stays in view, however the list is resized or moved. */
  private followsCursor = true;

  constructor(
    private readonly name: string,
    private readonly handler: RowHandler<Row>,
  ) {
    const root = element("div", { className: "scroller", role: "listbox", ariaLabel: name, tabIndex: 0 }, this.sheet);
    this.root = root;
    root.ariaMultiSelectable = "true";
    root.addEventListener("scroll", () => {
      if (this.room > 0) this.followsCursor = this.isInView(this.cursorPlace);
      this.draw();
    });
    root.onkeydown = (event) => this.press(event);
    root.onfocus = () => {
      if (root.matches(":focus-visible")) this.step(0);
    };
    this.window.onpointermove = (event) => handler.hover(this.shown[this.placeUnder(event)]);
    this.window.onpointerleave = () => handler.hover(undefined);
    this.window.onclick = (event) => {
      if (isSelectingText()) return;
      this.cursorPlace = this.placeUnder(event);
      this.followsCursor = true;
      this.chooseAtCursor();
    };
    new ResizeObserver(() => (this.followsCursor ? this.show(this.cursorPlace) : this.draw())).observe(root);
  }

  get rows(): readonly Row[] {
    return this.shown;
  }

  get cursor(): Row | undefined {
    return this.shown[this.cursorPlace];
  }

  /** How many rows fit. */
  get room(): number {
    return Math.floor(this.root.clientHeight / ROW_HEIGHT);
  }

  /** The place of the first row that is wholly in view. */
  get top(): number {
    return Math.ceil(this.root.scrollTop / ROW_HEIGHT);
  }

  /** The cursor goes to `anchor`, which is shown at the height where the cursor was. */
  setRows(rows: readonly Row[], anchor = this.cursor): void {
    const height = this.cursorPlace * ROW_HEIGHT - this.root.scrollTop;
    this.shown = rows;
    this.cursorPlace = anchor ? Math.max(rows.indexOf(anchor), 0) : 0;
    this.sheet.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.root.scrollTop = this.cursorPlace * ROW_HEIGHT - height;
    this.draw();
  }

  /** Puts the cursor on a row. Unless the rows from `first` to `last` are in view, they go to the middle. */
  show(place: number, first = place, last = place): void {
    const isFarJump = !this.isInView(place);
    this.cursorPlace = place;
    this.followsCursor = true;
    if (isFarJump) this.root.scrollTop = Math.ceil((first + last - this.room) / 2) * ROW_HEIGHT;
    for (const wanted of [last, first, place]) this.nudgeIntoView(wanted);
    this.draw();
  }

  draw(): void {
    const first = Math.floor(this.root.scrollTop / ROW_HEIGHT);
    const elements = this.shown.slice(first, first + this.room + 2).map((row, offset) => {
      const place = { ariaPosInSet: `${first + offset + 1}`, ariaSetSize: `${this.shown.length}` };
      return Object.assign(this.handler.render(row), { role: "option", id: `${this.name}-${first + offset}` }, place);
    });
    this.window.style.top = `${first * ROW_HEIGHT}px`;
    this.window.replaceChildren(...elements);
    const cursor: HTMLElement | undefined = elements[this.cursorPlace - first];
    cursor?.classList.add("cursor");
    if (cursor) this.root.setAttribute("aria-activedescendant", cursor.id);
    else this.root.removeAttribute("aria-activedescendant");
  }

  private press(event: KeyboardEvent): void {
    const page = Math.max(this.room - 1, 1);
    const steps: Record<string, number> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    };
    if (event.key in steps) this.step(steps[event.key]);
    else if (event.key === "Enter" || event.key === " ") this.chooseAtCursor();
    else return;
    event.preventDefault();
  }

  /** A cursor that was scrolled away starts again from the rows in view. */
  private step(rows: number): void {
    const from = this.followsCursor ? this.cursorPlace : this.top;
    this.cursorPlace = clamp(from + rows, 0, this.shown.length - 1);
    this.followsCursor = true;
    this.nudgeIntoView(this.cursorPlace);
    this.draw();
    if (this.cursor) this.handler.reach(this.cursor);
  }

  private chooseAtCursor(): void {
    if (this.cursor) this.handler.choose(this.cursor);
    this.draw();
  }

  private placeUnder({ clientY }: MouseEvent): number {
    return Math.floor((clientY - this.sheet.getBoundingClientRect().top) / ROW_HEIGHT);
  }

  private isInView(place: number): boolean {
    const { scrollTop, clientHeight } = this.root;
    return (place + 1) * ROW_HEIGHT > scrollTop && place * ROW_HEIGHT < scrollTop + clientHeight;
  }

  private nudgeIntoView(place: number): void {
    const { scrollTop, clientHeight } = this.root;
    this.root.scrollTop = clamp(scrollTop, (place + 1) * ROW_HEIGHT - clientHeight, place * ROW_HEIGHT);
  }
}
