// Controls for the groups of option-fields.js.

import { button, element, field, fill, suggest } from "../shell/elements.js";
import { name, visible } from "../shell/words.js";

/** A value that is the option's default is not sent, since the service takes a given option as final. */
const isSet = (value, spec) =>
  Array.isArray(value) ? value.length > 0 : !["", String(spec?.default ?? "")].includes(String(value ?? ""));

export function nameSelect(names, first) {
  const options = names.map((value) => element("option", { value }, visible(value)));
  return element("select", first && element("option", { value: "" }, first), options);
}

/** A choice among the names where they are known, and else a text. */
function nameControl(spec, first) {
  if (spec.names) return [nameSelect(spec.names, first)];
  const input = element("input", { type: "text", autocomplete: "off", spellcheck: false });
  return [input, suggest(spec.suggestions ?? [], input)];
}

function single(spec, given, [control, ...rest]) {
  control.value = given ?? spec.default ?? "";
  return { control, node: field(spec.label, control, spec.hint, control, rest), read: () => control.value };
}

const CONTROLS = {
  select: (spec, given) =>
    single(spec, given, [
      element(
        "select",
        Object.entries(spec.choices).map(([value, words]) => element("option", { value }, words)),
      ),
    ]),
  text: (spec, given) => single(spec, given, nameControl(spec, "None")),
  number(spec, given) {
    const { min = "", step, placeholder = "" } = spec;
    return single(spec, given, [element("input", { type: "number", min, step, placeholder })]);
  },
  check(spec, given) {
    const control = element("input", { type: "checkbox", checked: Boolean(given) });
    return { control, node: element("label.check", control, spec.label), read: () => control.checked };
  },
  list(spec, given) {
    let values = (given ?? []).map(String);
    const [control, suggestions] = nameControl(spec, "Choose…");
    const ratio = spec.ratio && element("input.ratio", { type: "text", value: spec.ratio, ariaLabel: "Ratio" });
    const chips = element("ul.chips");
    // What is chosen counts even if Add was not pressed.
    const read = () => {
      const entered = ratio ? `${control.value}=${ratio.value}` : control.value;
      return control.value ? [...new Set([...values, entered])] : values;
    };
    const draw = () =>
      fill(
        chips,
        values.map((value) => {
          const remove = button("button", "×", () => {
            values = values.filter((other) => other !== value);
            draw();
            control.focus();
          });
          const shown = value || "(empty)"; // as no_mark, it says that every other text counts
          remove.ariaLabel = `Remove ${shown}`;
          return element("li", name(shown), remove);
        }),
      );
    const add = button("button", "Add", () => {
      values = read();
      control.value = "";
      draw();
    });
    add.ariaLabel = `Add to ${spec.label}`;
    draw();
    return {
      control,
      read,
      node: field(
        spec.label,
        control,
        spec.hint,
        element("div.entry", control, ratio, add),
        suggestions,
        chips,
      ),
    };
  },
};

/** The controls, and `read()`, which gives `given` with their values in place of its own. */
export function optionForm(groups, given) {
  const fields = new Map(
    groups.flatMap((group) => group.fields).map((spec) => [spec, CONTROLS[spec.type](spec, given[spec.name])]),
  );
  const controls = Object.fromEntries([...fields].map(([spec, made]) => [spec.name, made.control]));
  const specs = Object.fromEntries([...fields.keys()].map((spec) => [spec.name, spec]));
  const parts = groups.map(({ title, fields: own }) => {
    const nodes = element(
      "div.fields",
      own.map((spec) => fields.get(spec).node),
    );
    const open = own.some((spec) => isSet(given[spec.name], spec));
    return title ? element("details", { open }, element("summary", title), nodes) : nodes;
  });
  const values = () => Object.fromEntries([...fields].map(([spec, made]) => [spec.name, made.read()]));
  const update = () => {
    const now = { ...given, ...values() };
    for (const [spec, made] of fields) {
      made.node.hidden = made.control.disabled = !spec.when(now);
      if (made.node.hidden) delete now[spec.name]; // so the fields that depend on it are hidden too
    }
    groups.forEach((group, at) => {
      const isEmpty = group.fields.every((spec) => fields.get(spec).node.hidden);
      parts[at].hidden = isEmpty || group.when?.(now) === false;
    });
  };
  for (const [spec, made] of fields) made.control.onchange = () => spec.onchange?.(controls);
  update();
  const read = () =>
    Object.fromEntries(
      Object.entries({ ...given, ...values() }).filter(
        ([option, value]) =>
          isSet(value, specs[option]) && (specs[option]?.isKept || !controls[option]?.disabled),
      ),
    );
  return { node: element("div.options", { oninput: update }, parts), read, controls };
}
