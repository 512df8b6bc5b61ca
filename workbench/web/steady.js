// Replaces a part of the page, and keeps the focus, the scrolling, what was typed and what was unfolded.

import { fill } from "./dom.js";

const FOCUSABLE = "a[href], button, input, select, summary, [tabindex]";

/** @typedef {{ id: string, path: number[] }} Spot The nearest element with an id, and the way down from it. */

/**
 * @param {Element} root
 * @param {Element} element
 * @returns {Spot}
 */
function spotOf(root, element) {
  const path = [];
  let at = element;
  for (; at !== root && !at.id && at.parentElement; at = at.parentElement)
    path.unshift([...at.parentElement.children].indexOf(at));
  return { id: at === root ? "" : at.id, path };
}

/**
 * What is at a spot now. In a list that has become shorter, that is its last item.
 * @param {Element} root
 * @param {Spot} spot
 */
function elementAt(root, { id, path }) {
  let at = id ? document.getElementById(id) : root;
  for (const position of path)
    at = at?.children[position] ?? at?.lastElementChild ?? at;
  return at;
}

/**
 * @param {Element} root
 * @param {Child} content
 */
export function swap(root, content) {
  const all = [...root.querySelectorAll("*")];
  const spots = (/** @type {(element: Element) => boolean} */ test) =>
    all.filter(test).map((old) => ({
      old,
      top: old.scrollTop,
      left: old.scrollLeft,
      spot: spotOf(root, old),
    }));
  const scrolled = spots((it) => it.scrollTop > 0 || it.scrollLeft > 0);
  const typed = spots((it) => it.matches("input[type=text][id]"));
  const folds = spots((it) => it.matches("details[id]"));
  const [focused] = spots((it) => it === document.activeElement);
  const { scrollTop, scrollLeft } = root;

  fill(root, content);
  for (const { old, spot } of typed) {
    const field = elementAt(root, spot);
    if (field instanceof HTMLInputElement && old instanceof HTMLInputElement) {
      field.value = old.value;
      field.setSelectionRange(old.selectionStart, old.selectionEnd);
      field.dispatchEvent(new Event("input"));
    }
  }
  for (const { old, spot } of folds)
    if (old.hasAttribute("open"))
      elementAt(root, spot)?.setAttribute("open", "");
  for (const { spot, top, left } of scrolled)
    elementAt(root, spot)?.scrollTo(left, top);
  root.scrollTo(scrollLeft, scrollTop);
  const near = focused && elementAt(root, focused.spot);
  const target = near?.matches(FOCUSABLE)
    ? near
    : (near?.querySelector(FOCUSABLE) ?? near?.closest(FOCUSABLE));
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

/** Firefox does not count a button under the Space key as `:active`. */
let isSpaceDown = false;
addEventListener("keydown", ({ key }) => (isSpaceDown = key === " "), true);
for (const type of ["keyup", "blur"])
  addEventListener(type, () => (isSpaceDown = false), true);

/**
 * What is replaced between a press and its release takes no click, and a drag on it ends.
 * @param {Element} root
 */
export const isPressed = (root) =>
  root.querySelector(isSpaceDown ? ":active, :focus" : ":active") !== null;

/** @param {Element} root */
export async function released(root) {
  while (isPressed(root)) await new Promise(requestAnimationFrame);
}
