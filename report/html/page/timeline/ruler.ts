import { figure } from "../dom.js";
import type { Scene } from "./scene.js";
import { Surface } from "./surface.js";

const HEIGHT = 20;
/** The least pixels between ticks. */
const TICK_SPACING = 100;
const ROUND_STEPS = [1, 2, 5, 10];

export class Ruler {
  private readonly surface = new Surface();
  readonly root = this.surface.canvas;

  draw({ view }: Scene): void {
    const { surface } = this;
    surface.clear(view.width, HEIGHT);
    const least = Math.max(1, (view.cycles * TICK_SPACING) / view.width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * (ROUND_STEPS.find((round) => round * power >= least) ?? 1);
    const { faint } = surface.theme;
    surface.context.fillStyle = faint;
    for (let cycle = Math.ceil(view.start / step) * step; cycle < view.end; cycle += step) {
      const x = Math.floor(view.xOf(cycle));
      if (surface.fits(figure(cycle), x, view.width)) surface.label(figure(cycle), x, view.width, HEIGHT / 2, faint);
      surface.context.fillRect(x, HEIGHT / 4, 1, HEIGHT);
    }
  }
}
