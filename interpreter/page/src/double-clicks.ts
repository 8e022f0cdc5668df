// Makes a double click or a double tap one action. The first click changes the page, so the second would land
// on something else: the next row's Remove button, or an option that was behind a dialog.

const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PIXELS = 30;

/** The control, if it is one that players press several times in a row, such as "one more model". */
const repeatable = (event: Event) => (event.target as Element).closest?.("[data-repeats]") ?? null;

export function ignoreSecondClicks(): void {
  let last: { click: MouseEvent; control: Element | null } | null = null;
  // Not every phone counts taps as a mouse's clicks are counted.
  let isSecondTap = false;

  addEventListener(
    "pointerdown",
    ({ pointerType, timeStamp, clientX, clientY }) => {
      isSecondTap =
        pointerType !== "mouse" &&
        last !== null &&
        timeStamp - last.click.timeStamp < DOUBLE_TAP_MS &&
        Math.hypot(clientX - last.click.clientX, clientY - last.click.clientY) < DOUBLE_TAP_PIXELS;
    },
    { capture: true },
  );
  addEventListener(
    "click",
    (click) => {
      // A key or a script has no count.
      if (click.detail === 0) return;
      const control = repeatable(click);
      if ((isSecondTap || click.detail > 1) && !(control && control === last?.control)) {
        click.preventDefault();
        click.stopImmediatePropagation();
      } else last = { click, control };
    },
    { capture: true },
  );
}
