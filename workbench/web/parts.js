// What the views share: headers, lists, faults, and answers that come late.

import { link, showAgain } from "./address.js";
import { button, html, pane } from "./dom.js";
import { Refusal } from "./server.js";
import { released, swap } from "./steady.js";

const MOST_SHOWN = 300;

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const section = (title, ...children) =>
  html("section", {}, html("h2", {}, title), children);

/** @param {Child[]} children */
export const row = (...children) => html("div", { class: "row" }, children);

/** @param {Child[]} children */
export const quiet = (...children) => html("p", { class: "quiet" }, children);

/** @param {Child} words */
export const notice = (words, isBad = false) =>
  html("div", { class: isBad ? "notice bad" : "notice" }, words);

/**
 * @param {string} title
 * @param {Child[]} tabs
 */
export const header = (title, ...tabs) =>
  html(
    "header",
    {},
    html("h1", {}, title),
    html("div", { class: "tabs" }, tabs),
  );

/**
 * The part of a place that says which world it is.
 * @param {Place} place
 */
export function worldOf({
  domain,
  problem,
  personas,
  fitted,
  space,
  genome,
  repair,
  map,
}) {
  return { domain, problem, personas, fitted, space, genome, repair, map };
}

/** @param {Visit} visit */
export function worldHeader({ place, isTiles }) {
  const { domain, problem, space, genome } = place;
  const tab = (/** @type {string} */ view, /** @type {string} */ label) =>
    link(label, { view, domain, problem, space, genome }, place.view === view);
  return header(
    space ? `${space}: ${genome || "(base)"}` : (problem ?? ""),
    space !== undefined && tab("space", "Genes"),
    isTiles && [tab("tile-play", "Play"), tab("tile-paint", "Paint")],
    tab("world", "World"),
    tab("personas", "Personas"),
    space === undefined && !isTiles && tab("tests", "Tests"),
  );
}

/** @param {Fault[]} found */
export const faults = (found) =>
  found.map(({ severity, text }) =>
    html("pre", { class: `fault ${severity}` }, text),
  );

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry = showAgain) {
  if (error instanceof Refusal) return faults(error.faults);
  const words =
    error instanceof Error && !(error instanceof TypeError)
      ? error.message
      : "This could not be loaded.";
  return notice([words, " ", button("Try again", retry)], true);
}

/** @type {WeakMap<Element, Promise<Child>>} The last work that each element was given. */
const awaited = new WeakMap();

/**
 * A place on the page for what takes longer than the rest of its view. Only the latest work shows there.
 * @template {HTMLElement} E
 * @param {Promise<Child>} work
 * @param {E} [element]
 */
export function later(
  work,
  element = /** @type {E} */ (/** @type {HTMLElement} */ (html("div"))),
) {
  awaited.set(element, work);
  const show = async (/** @type {Child} */ content) => {
    await released(element);
    if (awaited.get(element) === work) swap(element, content);
  };
  // Work is aborted when something newer is on its way.
  work.then(show, (error) => {
    if (error?.name !== "AbortError") show(failure(error));
  });
  return element;
}

/**
 * Gives quick work the time to finish, so that its view appears whole.
 * @param {Promise<unknown>} work
 */
export const briefly = (work) =>
  Promise.race([
    work.catch(() => null),
    new Promise((resume) => setTimeout(resume, 300)),
  ]);

/**
 * A list that a field narrows down.
 * @param {string} label
 * @param {(item: string) => Child} show
 */
export function filtered(label, show) {
  const field = html("input", {
    type: "text",
    placeholder: "Filter",
    id: `filter-${label}`,
    "aria-label": `Filter the ${label}`,
    input: () => draw(),
  });
  const list = pane(`The ${label}`);
  /** @type {string[]} */
  let items = [];
  const draw = (/** @type {string[]} */ fresh = items) => {
    items = fresh;
    const matches = items.filter((item) =>
      item.includes(field.value.trim().toLowerCase()),
    );
    const rest = matches.length - MOST_SHOWN;
    swap(list, [
      matches.slice(0, MOST_SHOWN).map(show),
      rest > 0 && quiet(`and ${rest} more, which the filter can find`),
      matches.length === 0 && quiet("None."),
    ]);
  };
  return { element: [row(field), list], draw };
}
