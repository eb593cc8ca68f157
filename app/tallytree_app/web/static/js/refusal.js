// Why a file or an option was refused, with the choice that would settle it.

import { button, element, fill, form } from "./elements.js";
import { optionGroups } from "./option-fields.js";
import { optionForm } from "./option-form.js";
import { name, sentence } from "./words.js";

export function refusalView(kind, problem, given, { retry, dismiss }) {
  const close = button("button", "Dismiss", dismiss);
  const detail = element("p", sentence(problem.detail));
  if (!problem.job)
    return panel(problem.status === 404 ? "This result is not here" : "That did not work", detail, close);

  const groups = optionGroups(kind);
  const spec = groups.flatMap((group) => group.fields).find((each) => each.name === problem.option);
  const choice = problem.choices && choiceOf(problem, spec);
  const rest = groups.map((group) => ({
    ...group,
    fields: group.fields.filter((each) => !choice || each !== spec),
  }));
  const others = optionForm(rest, given);
  const submit = () => retry({ ...others.read(), ...choice?.read() });
  return panel(
    choice ? "A choice is needed" : "That did not work",
    detail,
    form(
      "form",
      submit,
      choice?.node,
      element("details.before", element("summary", choice ? "Other options" : "Options"), others.node),
      element("div.row", element("button.primary", choice ? "Continue" : "Try again"), close),
    ),
  );
}

const panel = (title, ...children) =>
  element("section.card.refusal", { role: "alert" }, element("h2", title), children);

/** One of the choices or, for an option that is a list, several in the order ticked. */
function choiceOf({ option, choices }, spec) {
  const several = spec?.type === "list";
  let chosen = [];
  const places = choices.map(() => element("span.quiet"));
  const labels = choices.map((value, at) => {
    const input = element("input", { type: several ? "checkbox" : "radio", name: "choice" });
    input.onchange = () => {
      chosen = !several
        ? [value]
        : input.checked
          ? [...chosen, value]
          : chosen.filter((other) => other !== value);
      if (several)
        places.forEach((place, each) =>
          fill(place, chosen.includes(choices[each]) && `(${chosen.indexOf(choices[each]) + 1})`),
        );
    };
    return element(
      "label.check",
      input,
      Object.hasOwn(spec?.choices ?? {}, value) ? spec.choices[value] : name(value),
      places[at],
    );
  });
  const legend = element("legend", spec?.label ?? option, several && ", in order");
  return {
    node: element("fieldset", legend, element("div.choices", labels)),
    read: () => (chosen.length ? { [option]: chosen } : {}),
  };
}
