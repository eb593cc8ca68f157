// Why a file or an option was refused, with the choices that would settle it and the file as far as it was read.

import { answerButton, otherValues } from "./answers.js";
import { button, element, fill, form } from "./elements.js";
import { askForKey } from "./key.js";
import { optionField, optionGroups } from "./option-fields.js";
import { optionForm } from "./option-form.js";
import { readingParts } from "./reading.js";
import { currentKey } from "./stored-key.js";
import { name, sentence } from "./words.js";

// A refusal names only the next items of these lists, so the earlier ones stay.
const GROWING = ["skip_lines", "no_mark"];

/** `retry` takes other options for the problem's job, and `again` repeats the call as it was. */
export function refusalView(kind, problem, { retry, again, dismiss }) {
  const close = button("button", "Dismiss", dismiss);
  if (!problem.job) {
    const title = problem.status === 404 ? "This result is not here" : "That did not work";
    return panel(title, sentence(problem.detail, kind), element("div.row", wayOn(problem, again), close));
  }
  const { given } = problem;
  const others = optionForm(optionGroups(kind), given);
  const reread = (change) => retry({ ...others.read(), ...change });
  const choices = problem.choices?.length > 0 && choicesOf(kind, problem, given, reread);
  const reading = problem.reading && {
    ...problem.reading,
    assumptions: problem.reading.assumptions?.filter(({ option }) => !choices || option !== problem.option),
  };
  return panel(
    choices ? "A choice is needed" : "That did not work",
    sentence(problem.detail, kind),
    choices,
    readingParts(kind, reading, reread, true),
    form(
      "form",
      () => reread({}),
      element("details.before", element("summary", choices ? "Other options" : "Options"), others.node),
      element("div.row", element(choices ? "button" : "button.primary", "Try again"), close),
    ),
  );
}

function wayOn(problem, again) {
  if (problem.passing) return button("button.primary", "Try again", again);
  if (problem.status === 401) return button("button.primary", "Enter a key", again);
  const withAnotherKey = async () => (await askForKey()) && again();
  return problem.status === 404 && currentKey() && button("button.primary", "Use another key", withAnotherKey);
}

function panel(title, cause, ...children) {
  const said = element("div", { role: "alert" }, element("h2", title), element("p", cause));
  return element("section.card.refusal", said, children);
}

function choicesOf(kind, { option, choices, reading }, given, reread) {
  const { type, label = option } = optionField(kind, option) ?? {};
  const buttons = (values) => {
    const answers = values.map((value) => answerButton(kind, option, value, reading, reread));
    return element("fieldset", element("legend", label), element("div.row.answers", answers));
  };
  if (type !== "list") return buttons(choices);
  const assumed = given.strict && reading?.assumptions?.find((each) => each.option === option);
  if (assumed) return buttons([assumed.value, ...otherValues(assumed, reading)]);

  const grows = GROWING.includes(option);
  const earlier = grows ? (reading?.plan?.[option] ?? given[option] ?? []).map(String) : [];
  const withEarlier = (items) => [...earlier.filter((item) => item && item !== "none"), ...items];
  if (choices.length === 1) return buttons([withEarlier(choices)]);
  return ticks(grows ? label : `${label}, in order`, choices, (items) =>
    reread({ [option]: withEarlier(items) }),
  );
}

/** Several of the choices, in the order ticked. */
function ticks(legend, choices, send) {
  let chosen = [];
  const go = element("button.primary", { disabled: true }, "Continue");
  const places = choices.map(() => element("span.quiet"));
  const labels = choices.map((value, at) => {
    const input = element("input", { type: "checkbox" });
    input.onchange = () => {
      chosen = input.checked ? [...chosen, value] : chosen.filter((other) => other !== value);
      choices.forEach((each, place) =>
        fill(places[place], chosen.includes(each) && `(${chosen.indexOf(each) + 1})`),
      );
      go.disabled = !chosen.length;
    };
    return element("label.check", input, name(value), places[at]);
  });
  const boxes = element(
    "fieldset",
    element("legend", legend),
    element("div.choices", labels),
    element("div.row", go),
  );
  return form("form", () => send(chosen), boxes);
}
