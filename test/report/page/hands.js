// Two ways to work the page, with one interface, and what a reader then sees.
import { nextFrame } from "../../support/browser.js";

const MOST_KEYS = 200;

const holdsFocus = (locator) => locator.evaluate((element) => element.contains(document.activeElement));

async function pressUntil(page, key, isThere) {
  for (let presses = 0; !(await isThere()); presses++) {
    if (presses === MOST_KEYS) throw new Error(`${key} does not get there`);
    await page.keyboard.press(key);
  }
}

/** Whether a target comes after the element that has the focus. */
const isAhead = (target) =>
  target.evaluate((one) => document.activeElement.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING);

async function tabTo(target) {
  await pressUntil(target.page(), (await isAhead(target)) ? "Tab" : "Shift+Tab", () => holdsFocus(target));
}

const hasCursor = (row) => row.evaluate((element) => element.matches(".cursor"));
const isBelowCursor = (row) => row.evaluate((element) => element.matches(".cursor ~ *"));

/** Tab goes to the list or the table that holds a target, and arrows go on from there. */
async function reach(target) {
  const page = target.page();
  const group = target.locator("xpath=ancestor::*[@role='listbox' or @role='grid' or @role='tablist']");
  const role = (await group.count()) > 0 ? await group.getAttribute("role") : undefined;
  await tabTo(role ? group : target);
  if (role === "listbox") {
    await pressUntil(page, (await isBelowCursor(target)) ? "ArrowDown" : "ArrowUp", () => hasCursor(target));
  } else if (role) {
    const keys = role === "grid" ? ["ArrowUp", "ArrowDown"] : ["ArrowLeft", "ArrowRight"];
    await pressUntil(page, keys[(await isAhead(target)) ? 1 : 0], () => holdsFocus(target));
  }
}

const DRAGGED_PIXELS = 72;

export const HANDS = {
  pointer: {
    pointAt: (target) => target.hover(),
    choose: (target) => target.click(),
    /** `x` and `y` are -1, 0 or 1. */
    async moveDivider(divider, { x, y }) {
      const { mouse } = divider.page();
      const box = await divider.boundingBox();
      const [fromX, fromY] = [box.x + box.width / 2, box.y + box.height / 2];
      await mouse.move(fromX, fromY);
      await mouse.down();
      await mouse.move(fromX + x * DRAGGED_PIXELS, fromY + y * DRAGGED_PIXELS);
      await mouse.up();
    },
  },
  keyboard: {
    pointAt: reach,
    async choose(target) {
      await reach(target);
      await target.page().keyboard.press("Enter");
    },
    async moveDivider(divider, { x, y }) {
      await reach(divider);
      const key = x === 0 ? ["ArrowUp", "ArrowDown"][Number(y > 0)] : ["ArrowLeft", "ArrowRight"][Number(x > 0)];
      for (let presses = 0; presses < 3; presses++) await divider.page().keyboard.press(key);
    },
  },
};

export const tab = (page, name) => page.getByRole("tab", { name });

export const detailsOf = (page) => page.locator(".details").innerText();

export const hasFocus = (page) => page.evaluate(() => document.activeElement !== document.body);

/** The rows that lie wholly inside the window of "listing" or "source", each with the texts of its cells. */
export async function rowsInView(page, pane) {
  await nextFrame(page);
  return page.locator(`.${pane} .scroller`).evaluate((scroller) => {
    const { top } = scroller.getBoundingClientRect();
    const isInView = (box) => box.top >= top - 1 && box.bottom <= top + scroller.clientHeight + 1;
    const rows = [...scroller.querySelectorAll(".row")].filter((row) => isInView(row.getBoundingClientRect()));
    return rows.map((row) => {
      const cells = ["address", "origin", "number", "runs", "cost", "stalled", "tag", "advice", "words"];
      return {
        ...Object.fromEntries(cells.map((name) => [name, row.querySelector(`.${name}`)?.textContent])),
        code: row.querySelector("code")?.textContent,
        brackets: row.querySelectorAll(".bracket").length,
        isMarked: row.ariaSelected === "true",
        isMatch: row.matches(".match"),
        hasCursor: row.matches(".cursor"),
      };
    });
  });
}

export const markedRows = async (page, pane) => (await rowsInView(page, pane)).filter(({ isMarked }) => isMarked);

/** Each tag in the listing's window, with the instruction that bears it. */
export const tagsInView = async (page) =>
  (await markedRows(page, "listing")).filter(({ tag }) => tag).map(({ tag, code }) => [tag, code]);
