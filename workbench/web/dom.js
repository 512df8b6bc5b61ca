// Builds elements. Strings only ever become text nodes and attribute values, so users' text stays text.

/** Okabe and Ito's colours, which colour-blind readers can tell apart. Each also goes with a number. */
const COLOURS = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#b07c00",
  "#3d9bd1",
  "#1d2329",
];

/** @param {number} position */
export const colourOf = (position) => COLOURS[position % COLOURS.length];

/** @param {number} value */
export const rounded = (value) => String(Math.round(value * 100) / 100);

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child === null || child === undefined) return [];
  return [child instanceof Node ? child : String(child)];
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const node of nodes(children)) element.append(node);
  return element;
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Record<string, unknown>} attributes A function is a listener, and `style` an object.
 * @param {Child[]} children
 */
function dressed(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      element.addEventListener(name, (event) => value(event));
    else if (name === "style") Object.assign(element.style, value);
    else if (
      (value !== false || name === "aria-pressed") &&
      value !== undefined
    )
      element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return dressed(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return dressed(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/**
 * One that is `disabled` can still have the focus, so that the keyboard does not lose its place.
 * @param {Child} label
 * @param {() => unknown} click
 * @param {Record<string, unknown>} attributes
 */
export function button(label, click, { disabled = false, ...attributes } = {}) {
  const element = html(
    "button",
    {
      type: "button",
      "aria-disabled": disabled,
      click: () => element.ariaDisabled === "true" || click(),
      ...attributes,
    },
    label,
  );
  return element;
}

/**
 * A box that scrolls, which the keyboard can reach.
 * @param {string} label
 * @param {Child[]} children
 */
export function pane(label, ...children) {
  const id = label.toLowerCase().replaceAll(" ", "-");
  return html(
    "div",
    { class: "scroll", id, tabindex: 0, role: "group", "aria-label": label },
    children,
  );
}

/**
 * @param {string} text An SVG file.
 * @param {string} alt
 */
export function picture(text, alt) {
  const image = html("img", {
    alt,
    src: `data:image/svg+xml,${encodeURIComponent(text)}`,
  });
  return html(
    "div",
    { class: "drawing", tabindex: 0, role: "group", "aria-label": alt },
    image,
  );
}
