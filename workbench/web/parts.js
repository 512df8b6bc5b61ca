// What the views share: addresses, headers, faults and saving.

import { button, fill, html } from "./dom.js";
import { Refusal, send } from "./server.js";

/** @returns {Place} */
export function currentPlace() {
  try {
    return JSON.parse(decodeURIComponent(location.hash.slice(1))) ?? {};
  } catch {
    return {};
  }
}

/** @param {Place} place */
export const addressOf = (place) =>
  `#${encodeURIComponent(JSON.stringify(place))}`;

/** @param {Place} changes Shows the present view with these. */
export function go(changes) {
  location.hash = addressOf({ ...currentPlace(), ...changes });
}

/** @param {Place} changes Only notes them in the address, for a reload. */
export function note(changes) {
  history.replaceState(null, "", addressOf({ ...currentPlace(), ...changes }));
}

/**
 * @param {Child} label
 * @param {Place} place
 */
export function link(label, place, isCurrent = false) {
  return html(
    "a",
    { href: addressOf(place), "aria-current": isCurrent },
    label,
  );
}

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
export function worldOf({ domain, problem, personas, space, genome, repair }) {
  return { domain, problem, personas, space, genome, repair };
}

/** @param {Place} place */
export function worldHeader(place) {
  const tab = (/** @type {string} */ view, /** @type {string} */ label) =>
    link(label, { view, ...worldOf(place) }, place.view === view);
  const title = place.space
    ? `${place.space}: ${place.genome || "(base)"}`
    : (place.problem ?? "");
  return header(
    title,
    place.space !== undefined && tab("space", "Genes"),
    tab("world", "World"),
    tab("personas", "Personas"),
  );
}

/** @param {Fault[]} found */
export const faults = (found) =>
  found.map(({ severity, text }) =>
    html("pre", { class: `fault ${severity}` }, text),
  );

/** @param {unknown} error */
export function failure(error) {
  if (error instanceof Refusal) return faults(error.faults);
  const words =
    error instanceof Error && !(error instanceof TypeError)
      ? error.message
      : "This could not be loaded.";
  return notice(
    [
      words,
      " ",
      button("Try again", () => dispatchEvent(new Event("hashchange"))),
    ],
    true,
  );
}

/**
 * A place on the page for what takes longer than the rest of its view.
 * @param {Promise<Child>} work
 */
export function later(work, element = html("div")) {
  work.catch(failure).then((content) => fill(element, content));
  return element;
}

/** @type {Map<string, string>} Saving changes the folder, and so shows the view anew. */
const lastSaved = new Map();

/**
 * A field for a name, and a button. It asks before it replaces anything.
 * @param {string} label
 * @param {string} request
 * @param {string} suggestion
 * @param {() => object} body
 */
export function saver(label, request, suggestion, body) {
  const field = html("input", {
    type: "text",
    value: suggestion,
    id: request,
    "aria-label": "The name to save under",
  });
  const outcome = html("div", { role: "status" }, lastSaved.get(request));
  /**
   * @param {{ name: string }} wanted
   * @param {string} [answered] The question to which the user said "Replace".
   */
  const save = async (wanted, answered) => {
    const exists = (/** @type {unknown} */ error) =>
      error instanceof Refusal && error.faults[0].code === "file-exists";
    try {
      await send(request, wanted).catch((error) => {
        // Other files may be there by now, and then the user is asked again.
        if (!exists(error) || error.message !== answered) throw error;
        return send(request, { ...wanted, replace: true });
      });
      lastSaved.set(request, `Saved as ${wanted.name}.`);
      fill(outcome, lastSaved.get(request));
    } catch (error) {
      const question =
        error instanceof Refusal && exists(error) ? error.message : undefined;
      fill(
        outcome,
        question
          ? row(
              question,
              button("Replace", () => save(wanted, question)),
            )
          : failure(error),
      );
    }
  };
  return html(
    "div",
    {},
    row(
      field,
      button(label, () => save({ ...body(), name: field.value.trim() })),
    ),
    outcome,
  );
}

export function forgetSaves() {
  lastSaved.clear();
}
