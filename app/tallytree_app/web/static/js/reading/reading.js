// How a file was read, above its result: the conventions that it follows, and the table's columns.

import { choiceForm } from "./answers.js";
import { columnsForm, isTable } from "./columns.js";
import { button, element } from "../shell/elements.js";
import { sentence } from "../shell/words.js";

/** `reread` takes the options to change. The columns are folded away unless `open`. */
export function readingParts(kind, reading, reread, open) {
  const { assumptions = [] } = reading ?? {};
  const summary = element("summary", "Columns and example rows");
  return [
    ...assumptions.map((assumption) => convention(kind, assumption, reread)),
    isTable(reading) && element("details.columns", { open }, summary, columnsForm(reading, reread)),
  ].filter(Boolean);
}

function convention(kind, { option, value, choices, text }, reread) {
  const others = Array.isArray(value) ? [] : choices.filter((choice) => choice !== String(value));
  const line = element("div.convention", element("p", sentence(text)));
  const change = button("button.link", "Change", () => {
    change.remove();
    line.append(choiceForm(kind, option, others, (chosen) => reread({ [option]: chosen })));
    line.querySelector("select").focus();
  });
  if (others.length > 0) line.firstChild.append(" ", change);
  return line;
}
