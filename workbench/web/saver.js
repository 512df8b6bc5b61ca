// A field for a name, and a button. It asks before it replaces anything.

import { currentPlace, showAgain, subjectOf } from "./address.js";
import { button, fill, html } from "./dom.js";
import { draft } from "./drafts.js";
import { failure, row } from "./parts.js";
import { Refusal, send } from "./server.js";

/** @typedef {{ body: string } & ({ saved: string } | { error: unknown })} Attempt */

/** @type {Map<string, Attempt>} The last of each saver. A change in the folder shows the view anew, even between a question and its answer. */
const attempts = new Map();

/** @param {unknown} error */
const questionOf = (error) =>
  error instanceof Refusal && error.faults[0].code === "file-exists"
    ? error.message
    : undefined;

/**
 * @param {string} label
 * @param {string} request
 * @param {string} suggestion
 * @param {() => object} body
 * @param {object} [hooks]
 * @param {(name: string) => void} [hooks.onSaved]
 * @param {(name: string) => Child} [hooks.next] What to offer beside the news.
 */
export function saver(
  label,
  request,
  suggestion,
  body,
  { onSaved, next } = {},
) {
  const key = request + subjectOf(currentPlace());
  const name = draft(["name", key], suggestion);
  const field = html("input", {
    type: "text",
    value: name.get(),
    id: request,
    "aria-label": "The name to save under",
    input: () => name.set(field.value),
    keydown: (/** @type {KeyboardEvent} */ { key }) =>
      key === "Enter" && save(),
  });

  /** @param {Attempt} attempt */
  function wordsFor(attempt) {
    if ("saved" in attempt)
      return [`Saved as ${attempt.saved}. `, next?.(attempt.saved)];
    const question = questionOf(attempt.error);
    return question
      ? row(
          question,
          button("Replace", () => save(question)),
        )
      : failure(attempt.error, () => save());
  }
  const last = attempts.get(key);
  const outcome = html(
    "div",
    { role: "status", class: "outcome" },
    last?.body === JSON.stringify(body()) && wordsFor(last),
  );

  /** @param {string} [answered] The question to which the user said "Replace". */
  async function save(answered) {
    const content = body();
    const wanted = { ...content, name: field.value };
    const result = await send(request, wanted)
      .catch((error) => {
        // Other files may be there by now, and then the user is asked again.
        if (!answered || questionOf(error) !== answered) throw error;
        return send(request, { ...wanted, replace: true });
      })
      .then(
        (/** @type {string} */ saved) => ({ saved }),
        (error) => ({ error }),
      );
    const attempt = { body: JSON.stringify(content), ...result };
    attempts.set(key, attempt);
    if ("saved" in attempt) {
      name.set((field.value = attempt.saved));
      onSaved?.(attempt.saved);
      if (outcome.contains(document.activeElement)) control.focus();
    }
    if (outcome.isConnected) fill(outcome, wordsFor(attempt));
    else showAgain();
  }
  const control = button(label, () => save(), { id: `do-${request}` });
  return html("div", {}, row(field, control), outcome);
}
