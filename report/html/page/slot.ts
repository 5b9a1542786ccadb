import { box, clamp, element } from "./dom.js";

/** In pixels. */
const KEY_STEP = 24;

interface Axis {
  readonly size: "width" | "height";
  readonly orientation: "vertical" | "horizontal";
  /** Sizes are kept as shares of the window, so that they follow it. */
  readonly unit: "vw" | "vh";
  readonly least: number;
  readonly keys: Readonly<Record<string, number>>;
  windowSize(): number;
  /** How large the slot is if its divider is under the pointer. */
  sizeAt(pointer: PointerEvent, slot: DOMRect): number;
}

/** Where a slot lies, seen from the listing. */
export const LEFT: Axis = {
  size: "width",
  orientation: "vertical",
  unit: "vw",
  least: 160,
  keys: { ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP, Home: -Infinity, End: Infinity },
  windowSize: () => innerWidth,
  sizeAt: ({ clientX }, { left }) => clientX - left,
};

export const BELOW: Axis = {
  size: "height",
  orientation: "horizontal",
  unit: "vh",
  least: 48,
  keys: { ArrowDown: -KEY_STEP, ArrowUp: KEY_STEP, Home: -Infinity, End: Infinity },
  windowSize: () => innerHeight,
  sizeAt: ({ clientY }, { bottom }) => bottom - clientY,
};

/** A box of the layout, with a divider that trades its room with that of `elastic`. */
export class Slot {
  readonly root: HTMLElement;
  readonly divider: HTMLElement;

  constructor(
    name: string,
    private readonly axis: Axis,
    private readonly elastic: HTMLElement,
    content?: HTMLElement,
  ) {
    this.root = box(`slot ${name}-slot`, content);
    this.root.style.gridArea = name;
    this.divider = element("div", {
      className: "divider",
      role: "separator",
      tabIndex: 0,
      ariaLabel: `Size of the ${name} pane`,
      ariaOrientation: axis.orientation,
      ariaValueNow: "0",
    });
    this.divider.style.gridArea = `${name}-divider`;
    this.listen();
  }

  get isShown(): boolean {
    return !this.root.hidden;
  }

  set isShown(isShown: boolean) {
    this.root.hidden = !isShown;
    this.divider.hidden = !isShown;
  }

  private listen(): void {
    const { divider, axis, root } = this;
    divider.onpointerdown = (event) => {
      event.preventDefault();
      divider.setPointerCapture(event.pointerId);
    };
    divider.onpointermove = (event) => {
      if (divider.hasPointerCapture(event.pointerId)) this.resize(axis.sizeAt(event, root.getBoundingClientRect()));
    };
    divider.ondblclick = () => root.style.removeProperty(axis.size);
    divider.onkeydown = (event) => {
      if (!(event.key in axis.keys)) return;
      event.preventDefault();
      this.resize(this.sizeOf(root) + axis.keys[event.key]);
    };
    new ResizeObserver(() => {
      divider.ariaValueNow = this.percentOf(this.sizeOf(root)).toFixed();
    }).observe(root);
  }

  private resize(pixels: number): void {
    const { size, unit, least } = this.axis;
    const most = this.sizeOf(this.root) + this.sizeOf(this.elastic) - least;
    this.root.style[size] = `${this.percentOf(clamp(pixels, least, most))}${unit}`;
  }

  private sizeOf(part: HTMLElement): number {
    return part.getBoundingClientRect()[this.axis.size];
  }

  private percentOf(pixels: number): number {
    return (100 * pixels) / this.axis.windowSize();
  }
}
