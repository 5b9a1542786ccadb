import type { Pane } from "./pane.js";
import { GUTTER, type Viewport } from "./viewport.js";

/** In pixels: a wheel's travel that doubles the scale, and the least travel that makes a click a drag. */
const WHEEL_PER_DOUBLING = 200;
const DRAG_THRESHOLD = 3;

export interface GestureTarget {
  move(change: (view: Viewport) => void): void;
  /** `x` is the viewport's, and `y` the canvas's. */
  hover(x: number, y: number, event: MouseEvent): void;
  click(x: number, y: number): void;
  leave(): void;
}

/** The wheel zooms, unless the pane has rows to scroll. With Ctrl, which a pinch also sends, it always zooms. */
export function listenToPointer({ root, canvas }: Pane, target: GestureTarget): void {
  let drag: { x: number; moved: boolean } | undefined;

  function onWheel(event: WheelEvent): void {
    const { deltaX, deltaY, ctrlKey, metaKey, offsetX } = event;
    const isSideways = Math.abs(deltaX) > Math.abs(deltaY);
    if (!isSideways && !ctrlKey && !metaKey && root.scrollHeight > root.clientHeight) return;
    event.preventDefault();
    const factor = 2 ** (-deltaY / WHEEL_PER_DOUBLING);
    target.move((view) => (isSideways ? view.pan(deltaX) : view.zoom(factor, Math.max(offsetX - GUTTER, 0))));
  }

  canvas.addEventListener("wheel", onWheel, { passive: false });
  canvas.onpointerdown = ({ button, clientX, pointerId }) => {
    if (button !== 0) return;
    drag = { x: clientX, moved: false };
    canvas.setPointerCapture(pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!drag) return target.hover(event.offsetX - GUTTER, event.offsetY, event);
    const travel = drag.x - event.clientX;
    if (!drag.moved && Math.abs(travel) < DRAG_THRESHOLD) return;
    drag = { x: event.clientX, moved: true };
    target.move((view) => view.pan(travel));
  };
  canvas.onpointerup = ({ offsetX, offsetY }) => {
    if (drag && !drag.moved) target.click(offsetX - GUTTER, offsetY);
  };
  canvas.onlostpointercapture = () => {
    drag = undefined;
  };
  canvas.onpointerleave = () => target.leave();
}
