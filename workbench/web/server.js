// Talks to the server, shows what is under way, and notices when files change or the server goes.

import { addressOf, currentPlace } from "./address.js";
import { button, fill, html } from "./dom.js";
import { allDrafts } from "./drafts.js";

const POLL_MILLISECONDS = 600;
/** Work shows in the corner only once it has taken this long, so that quick work does not flicker. */
const PATIENCE_MILLISECONDS = 300;
const MOST_KEPT = 60;

/** The server's objection to the user's files or to the request. */
export class Refusal extends Error {
  /** @param {Fault[]} faults */
  constructor(faults) {
    super(faults[0].message);
    this.faults = faults;
  }
}

/** @type {Map<string, unknown>} Answers that hold until a file changes. */
const kept = new Map();
/** @type {Map<string, Promise<unknown>>} Work that goes on whatever is shown, until a file changes. */
const lasting = new Map();
let untilChange = new AbortController();
/** @type {Map<AbortController, string>} */
const underWay = new Map();

const doings = html("span");
const corner = fill(
  /** @type {HTMLElement} */ (document.getElementById("progress")),
  html("progress", { "aria-hidden": true }),
  doings,
  button("Cancel", () =>
    [...underWay.keys()].forEach((work) => work.abort(new Error("Cancelled."))),
  ),
);

function showProgress() {
  corner.hidden = underWay.size === 0;
  fill(doings, [...new Set(underWay.values())].join(", "));
}

/**
 * @param {string} name
 * @param {object} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function send(name, body, signal) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    body: JSON.stringify(body),
    signal,
  });
  if (!response.ok) throw new Error(await response.text());
  const answer = await response.json();
  if (answer.diagnostics) throw new Refusal(answer.diagnostics);
  return answer.value;
}

/**
 * Work that the user can see and cancel, and whose answer is kept.
 * @param {string} doing
 * @param {string} name
 * @param {object} body
 * @param {AbortSignal} signal
 * @returns {Promise<any>}
 */
export async function ask(doing, name, body, signal) {
  const key = JSON.stringify([name, body]);
  if (kept.has(key)) return kept.get(key);
  const work = new AbortController();
  const { signal: isStale } = untilChange;
  const timer = setTimeout(() => {
    underWay.set(work, doing);
    showProgress();
  }, PATIENCE_MILLISECONDS);
  try {
    const value = await send(
      name,
      body,
      AbortSignal.any([signal, work.signal]),
    );
    if (kept.size >= MOST_KEPT) kept.delete([...kept.keys()][0]);
    if (!isStale.aborted) kept.set(key, value);
    return value;
  } finally {
    clearTimeout(timer);
    if (underWay.delete(work)) showProgress();
  }
}

/**
 * The same for work that the next step must not end.
 * @param {string} doing
 * @param {string} name
 * @param {object} body
 * @returns {Promise<any>}
 */
export function askLasting(doing, name, body) {
  const key = JSON.stringify([name, body]);
  const work = lasting.get(key) ?? ask(doing, name, body, untilChange.signal);
  lasting.set(key, work);
  work.catch(() => lasting.get(key) === work && lasting.delete(key));
  return work;
}

/** A restarted studio has a new token, and its address leads back to this same view. */
function lostContact() {
  const field = html("input", {
    type: "text",
    "aria-label": "The new address",
    placeholder: "http://127.0.0.1:…",
  });
  const go = () => {
    if (
      /^http:\/\/(127\.0\.0\.1|localhost):\d+\/\w+\/$/.test(field.value.trim())
    )
      location.href =
        field.value.trim() +
        addressOf({ ...currentPlace(), drafts: allDrafts() });
  };
  const words =
    "The studio does not answer. This page goes on by itself when it is back. If it has printed a new address, paste that here:";
  return [
    words,
    html("div", { class: "row" }, field, button("Go on there", go)),
  ];
}

/** @param {() => Promise<void>} refresh Called at the start, after each change of a file, and when the server is back. */
export async function watchFiles(refresh) {
  const banner = /** @type {HTMLElement} */ (document.getElementById("banner"));
  for (
    let last = null;
    ;
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS))
  ) {
    try {
      const stamp = await send("stamp", {}, AbortSignal.timeout(10_000));
      banner.hidden = true;
      if (stamp === last) continue;
      kept.clear();
      lasting.clear();
      untilChange.abort();
      untilChange = new AbortController();
      await refresh();
      last = stamp;
    } catch {
      if (banner.hidden) fill(banner, lostContact()).hidden = false;
      last = null;
    }
  }
}
