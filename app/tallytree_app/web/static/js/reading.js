// How a file was read, above its result or inside its refusal: the assumptions, and the table's columns.

import { answerButton, otherValues } from "./answers.js";
import { columnsForm } from "./columns.js";
import { element } from "./elements.js";
import { sentence } from "./words.js";

/**
 * `reread` takes the options to change. The columns are folded away unless `open`.
 * A result from an older release has neither assumptions nor columns, and gives nothing.
 */
export function readingParts(kind, reading, reread, open) {
  const { assumptions = [], columns = [] } = reading ?? {};
  const summary = element("summary", "Columns and example rows");
  return [
    assumptions.length > 0 && assumptionList(kind, assumptions, reading, reread),
    columns.length > 0 && element("details.columns", { open }, summary, columnsForm(reading, reread)),
  ].filter(Boolean);
}

function assumptionList(kind, assumptions, reading, reread) {
  const item = (assumption) => {
    const answer = (value) => answerButton(kind, assumption.option, value, reading, reread);
    const text = element("p", sentence(assumption.text));
    return element("li", text, element("div.row", otherValues(assumption, reading).map(answer)));
  };
  return element(
    "div.assumed",
    element("h2", assumptions.length > 1 ? "Check these assumptions" : "Check this assumption"),
    element("ul", assumptions.map(item)),
  );
}
