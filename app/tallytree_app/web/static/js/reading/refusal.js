// Why a file or an option was refused, and the ways on: its readings, or saying what the file holds.

import { choiceForm, GROWING } from "./answers.js";
import { readingCards } from "./cards.js";
import { withoutStale } from "./changes.js";
import { columnsForm, isTable } from "./columns.js";
import { button, element, form } from "../shell/elements.js";
import { askForKey } from "../shell/key.js";
import { optionField, optionGroups } from "./option-fields.js";
import { optionForm } from "./option-form.js";
import { currentKey } from "../shell/stored-key.js";
import { causeOf } from "../shell/words.js";

// A file may have more of these than there are cards.
const LISTED_IN_FULL = ["question", "sheet"];
// They stand beside the table's columns.
const OF_THE_TABLE = ["layout", "header", "header_line", "skip_lines"];

/** `retry` takes other options for the problem's job, and `again` repeats the call as it was. */
export function refusalView(kind, problem, { retry, again, dismiss }) {
  const close = button("button", "Dismiss", dismiss);
  if (!problem.job) {
    const title = problem.status === 404 ? "This result is not here" : "That did not work";
    return panel(title, withItsControl(problem, kind), element("div.row", wayOn(problem, again), close));
  }
  const { given, option, reading, readings = [], choices = [] } = problem;
  const [hasCards, hasTable] = [readings.length > 0, isTable(reading)];
  const groups = optionGroups(kind);
  const isOfTheTable = (field) => hasTable && OF_THE_TABLE.includes(field.name);
  const others = optionForm(
    groups.map((group) => ({ ...group, fields: group.fields.filter((field) => !isOfTheTable(field)) })),
    given,
  );
  const reread = (change) => retry({ ...withoutStale(kind, given, { ...others.read(), ...change }), ...change });

  const hasCard = (choice) => readings.some(({ options }) => options[option] === choice);
  const needsList = hasCards ? LISTED_IN_FULL.includes(option) && !choices.every(hasCard) : choices.length > 0;
  const answer = (value) => reread({ [option]: GROWING.includes(option) ? grown(problem, value) : value });
  const tableFields = groups.flatMap((group) => group.fields).filter(isOfTheTable);
  const tryAgain = element(hasTable || needsList ? "button" : "button.primary", "Try again");
  const byHand = hasTable
    ? [
        element("h3", "Say what each column is"),
        columnsForm(reading, reread, { fields: tableFields, given }),
        form("form", () => reread({}), folded("Other options", others.node, element("div.row", tryAgain))),
      ]
    : form("form", () => reread({}), folded("Options", others.node), element("div.row", tryAgain, !hasCards && close));
  const canCountAll =
    option === "question" && choices.length > 1 && !readings.some(({ options }) => options.all_questions);
  const countAll = () => retry({ ...given, question: undefined, all_questions: true });
  const title = needsList ? "A choice is needed" : "That did not work";
  return panel(
    hasCards ? "How should this file be read?" : title,
    hasCards || needsList ? causeOf(problem) : withItsControl(problem, kind),
    canCountAll && element("div.row", button("button.primary", "Count all questions", countAll)),
    hasCards && readingCards(readings, (options) => retry({ ...given, ...options })),
    needsList && choiceForm(kind, option, choices, answer),
    hasCards ? element("details.none", element("summary", "None of these"), byHand) : byHand,
    (hasCards || hasTable) && element("div.row", close),
  );
}

const folded = (title, ...children) => element("details.before", element("summary", title), children);

function withItsControl(problem, kind) {
  const control = problem.option && optionField(kind, problem.option);
  return [causeOf(problem), control && ` See “${control.label}” below.`];
}

function grown({ option, reading, given }, items) {
  const earlier = reading?.plan?.[option] ?? given[option] ?? [];
  return [...earlier.filter((item) => item && item !== "none"), ...items];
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
