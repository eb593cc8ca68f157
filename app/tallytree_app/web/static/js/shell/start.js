// The start: a file that is dropped or chosen, pasted text, or an example.

import { request } from "./api.js";
import { onDrop } from "./drops.js";
import { button, element, field, form } from "./elements.js";
import { faultLine, reporting } from "./faults.js";
import { jobList } from "./job-list.js";
import { optionGroups } from "../reading/option-fields.js";
import { optionForm } from "../reading/option-form.js";

// Each kind's pasted text, for Back. It may hold ballots, so it is never stored.
const pasted = new Map();

/** `start` takes a list of files, and their options. */
export function startView(kind, start, signal) {
  const options = optionForm(optionGroups(kind), {});
  const send = (...files) => start(files, options.read());
  const fault = faultLine();

  const picker = element("input.unseen", { type: "file" });
  picker.onchange = () => {
    if (picker.files.length) send(picker.files[0]);
    picker.value = ""; // so that the same file can be chosen again once it is mended
  };
  const zone = element(
    "label.drop",
    element("strong", kind.drop),
    element("span.button.primary", "Choose a file"),
    element("small", kind.formats),
    picker,
  );

  let typed = null; // the same text is the same file, so that a second press is known for one
  const text = element("textarea", {
    rows: 6,
    required: true,
    spellcheck: false,
    wrap: "off",
    placeholder: kind.placeholder,
    value: pasted.get(kind) ?? "",
    oninput: () => (pasted.set(kind, text.value), (typed = null)),
  });
  const paste = form(
    "form.paste",
    () => send((typed ??= new Blob([text.value]))),
    field(kind.paste, text, kind.pasteHint),
    element("button.primary", kind.start),
  );

  const examples = kind.examples.map((example) => {
    let file = null;
    const use = async () => {
      const text = await request(`static/examples/${example.file}`);
      start([(file ??= new File([text], example.file))], example.options ?? {});
    };
    return button("button.example", [element("strong", example.title), element("small", example.about)], () =>
      reporting(fault, use),
    );
  });

  onDrop(
    (files) => send(...files),
    (over) => zone.classList.toggle("over", over),
  );
  return element(
    "div.start",
    element("h1", { tabIndex: -1 }, kind.title),
    element("p.lead", kind.lead),
    element(
      "div.card",
      element("div.sources", zone, paste),
      element("details.before", element("summary", kind.choices), options.node),
    ),
    element("h2", "Or try an example"),
    element("div.examples", examples),
    fault,
    jobList(signal),
  );
}
