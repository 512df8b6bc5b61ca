// The place that is shown. The address follows it, but no faster than browsers allow.

import { html } from "./dom.js";
import { draft } from "./drafts.js";

/** The strictest browser allows 100 changes of the address in 30 seconds. */
const MOST_CHANGES = 80;
const WINDOW_MILLISECONDS = 30_000;
const SLOW_MILLISECONDS = 2_000;

/** @returns {Place} */
function inAddress() {
  try {
    return JSON.parse(decodeURIComponent(location.hash.slice(1))) ?? {};
  } catch {
    return {};
  }
}

let place = inAddress();
/** @type {number[]} When the address was changed of late. */
let changes = [];
let overdue = 0;
let show = () => {};

export const currentPlace = () => place;

/** @param {Place} place */
export const addressOf = (place) =>
  `#${encodeURIComponent(JSON.stringify(place))}`;

/**
 * Equal for the views of one thing.
 * @param {Place} place
 */
export const subjectOf = ({ domain, problem, space, library, game, level }) =>
  JSON.stringify([domain, problem, space, library, game, level]);

/**
 * Equal for the places of one view of one thing.
 * @param {Place} place
 */
export const viewOf = (place) =>
  JSON.stringify([
    place.view,
    place.mode,
    place.fitted,
    subjectOf(place),
    place.view === "space" || place.genome,
  ]);

/** @param {Place} place */
const lastIn = (place) => draft(["place", viewOf(place)], place);

/** @param {"pushState" | "replaceState"} how */
function write(how) {
  lastIn(place).set(place);
  const now = performance.now();
  changes = changes.filter((time) => now - time < WINDOW_MILLISECONDS);
  if (changes.length < MOST_CHANGES) {
    changes.push(now);
    history[how](null, "", addressOf(place));
  } else {
    overdue ||= setTimeout(() => {
      overdue = 0;
      history.replaceState(null, "", addressOf(place));
    }, SLOW_MILLISECONDS);
  }
}

/** @param {Place} changes Shows the present view with these. */
export function go(changes) {
  place = { ...place, ...changes };
  write("pushState");
  show();
}

/** @param {Place} changes Only notes them, for a reload. */
export function note(changes) {
  place = { ...place, ...changes };
  write("replaceState");
}

export const showAgain = () => show();

/** @param {() => void} listener Called whenever there is a place to show. */
export function followAddress(listener) {
  show = listener;
  addEventListener("hashchange", () => {
    place = inAddress();
    show();
  });
}

/**
 * A link to a view, as the user last left it.
 * @param {Child} label
 * @param {Place} place
 */
export function link(label, place, isCurrent = false) {
  const resumed = () =>
    addressOf({ ...lastIn(place).get(), ...JSON.parse(JSON.stringify(place)) });
  const element = html(
    "a",
    {
      href: addressOf(place),
      "aria-current": isCurrent,
      click: () => (element.href = resumed()),
    },
    label,
  );
  return element;
}
