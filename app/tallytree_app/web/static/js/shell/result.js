// What is around every result: its file, its link, its options and its downloads.

import { usedAndLeftOut } from "../reading/roles.js";
import { downloadsCard } from "./downloads.js";
import { announce, button, card, element, field, form, goTo } from "./elements.js";
import { faultLine } from "./faults.js";
import { optionGroups } from "../reading/option-fields.js";
import { optionForm } from "../reading/option-form.js";
import { readingParts } from "../reading/reading.js";
import { currentKey } from "./stored-key.js";
import { counted, name } from "./words.js";

/**
 * `settings` are those of the address, and `keep` puts others there.
 * With `showColumns`, the columns are unfolded.
 */
export function resultView(kind, job, { settings, keep, showColumns, rerun, remove, signal }) {
  const { result } = job;
  const reread = (change) => rerun({ ...job.options, ...change });
  const share = shareCard(remove);
  const onSettings = (changed) => {
    keep(changed);
    share.querySelector("input").value = location.href;
  };
  const reading = readingParts(kind, result.reading, reread, showColumns);
  const { above, body, places, showReading, chosen, downloadFields } = kind.parts(job, {
    kind,
    settings,
    onSettings,
    rerun,
    signal,
  });
  const options = optionForm(optionGroups(kind, result), result.options);
  const change = card(
    `Change the ${kind.choices.toLowerCase()}`,
    form("form", () => rerun(options.read()), options.node, element("button.primary.wide", kind.again)),
  );
  const downloads = downloadsCard(kind, job, chosen, downloadFields, signal);
  const aside = { [kind.choices]: change, Downloads: downloads, Share: share };
  const jumps = {
    ...places,
    ...Object.fromEntries(Object.entries(aside).map(([title, part]) => [title, () => goTo(part)])),
  };
  return element(
    "div.result",
    element(
      "div.heading",
      element(
        "div",
        element(
          "h1",
          { tabIndex: -1 },
          result.options.filename ? name(result.options.filename) : "Pasted text",
        ),
        element("p.quiet", readingLine(result), button("button.link", "How it was read", showReading)),
      ),
      element(
        "nav",
        { ariaLabel: "Parts of the result" },
        Object.entries(jumps).map(([title, jump]) => button("button.small", title, jump)),
      ),
    ),
    element("div.body", above, reading.length > 0 && element("section.card.reading", reading), body),
    element("aside", Object.values(aside)),
  );
}

function readingLine({ reading, warnings }) {
  const repairs = reading?.repairs.reduce((sum, repair) => sum + repair.count, 0);
  const [used, leftOut] = usedAndLeftOut(reading);
  const facts = [
    used.length && `${counted(used.length, "column")} used`,
    leftOut.length && `${leftOut.length} left out`,
    repairs ? counted(repairs, "repair") : "No repairs",
    warnings.length ? counted(warnings.length, "warning") : "No warnings",
  ];
  return facts.filter(Boolean).map((fact) => `${fact}\u00a0· `);
}

function shareCard(remove) {
  const link = element("input", {
    type: "text",
    readOnly: true,
    value: location.href,
    onfocus: () => link.select(),
  });
  const copy = button("button", "Copy", async () => {
    link.focus();
    // Only a secure origin has the clipboard. Elsewhere the link is left selected.
    const copied = await navigator.clipboard?.writeText(link.value).then(
      () => true,
      () => false,
    );
    if (copied) copy.textContent = "Copied";
    announce(copied ? "The link was copied." : "The link is selected, ready to copy.");
  });
  const reach = currentKey()
    ? "It opens only with your key. To publish the result, download it."
    : "Whoever has it can read, download and delete this result, until it expires.";
  const fault = faultLine();
  return card(
    "Share",
    field("Link to this result", link, reach, element("div.entry", link, copy)),
    element(
      "div.row",
      button("button", "Print", () => print()),
      button("button.danger", "Delete", () => remove(fault)),
    ),
    fault,
  );
}
