// The controls that give one option one of its `choices`, where no card says it.

import { element, field, fill, form } from "../shell/elements.js";
import { optionField } from "./option-fields.js";
import { name, visible } from "../shell/words.js";

// A refusal names only the next items of these lists, so the earlier ones stay.
export const GROWING = ["skip_lines", "no_mark"];
const SCRIPTS = {
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1252: "Western European",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp1257: "Baltic",
  cp1258: "Vietnamese",
  cp932: "Japanese",
  cp936: "Simplified Chinese",
  cp949: "Korean",
  cp950: "Traditional Chinese",
};

function encodingInWords(code) {
  const page = code.replace("windows-", "cp");
  return Object.hasOwn(SCRIPTS, page) ? `${SCRIPTS[page]} (${code})` : code;
}

/** `send` takes the option's value: one of the choices or, for a list, those that were ticked. */
export function choiceForm(kind, option, choices, send) {
  const { type, label = option, choices: words = {} } = optionField(kind, option) ?? {};
  if (type === "list") return ticks(GROWING.includes(option) ? label : `${label}, in order`, choices, send);
  const inWords = (value) => {
    if (option === "encoding") return encodingInWords(value);
    return Object.hasOwn(words, value) ? words[value] : visible(value);
  };
  const options = ["", ...choices].map((value) => element("option", { value }, value ? inWords(value) : "Choose…"));
  const select = element("select", { required: true }, options);
  const entry = element("div.entry", select, element("button", "Continue"));
  return form("form.choice", () => send(select.value), field(label, select, null, entry));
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
