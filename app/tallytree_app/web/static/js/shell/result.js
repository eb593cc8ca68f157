// What is around every result: its file, its link, its options and its downloads.

import { withoutStale } from "../reading/changes.js";
import { usedAndLeftOut } from "../reading/roles.js";
import { downloadsCard } from "./downloads.js";
import { button, card, element, form, goTo } from "./elements.js";
import { faultLine } from "./faults.js";
import { optionGroups } from "../reading/option-fields.js";
import { optionForm } from "../reading/option-form.js";
import { readingParts } from "../reading/reading.js";
import { sharing } from "./share.js";
import { counted, name } from "./words.js";

/**
 * `settings` are those of the address, and `keep` puts others there.
 * With `showColumns`, the columns are unfolded. `rerun` takes a new job's options, and its view's settings:
 * those that the kind's parts give as `carried`, such as a cut.
 *
 * The job is as its kind's `inView` gives it. Where that shows a part, `about` has the parameters that name the part,
 * `reach` says what its options hold for, and `changed` turns a change of them into the whole job's options.
 */
export function resultView(kind, job, { settings, keep, showColumns, rerun, remove, signal }) {
  const { result } = job;
  const again = (before, after) => {
    const fresh = withoutStale(kind, job.options, after);
    rerun(job.changed?.(before, fresh) ?? fresh, carried?.() ?? job.about);
  };
  const reread = (change) => again(job.options, { ...job.options, ...change });
  const links = sharing(kind, job, settings, signal);
  const share = shareCard(links.node, remove);
  const onSettings = (changed) => {
    keep(changed);
    links.carry(changed);
  };
  const reading = readingParts(kind, result.reading, reread, showColumns);
  const { above, body, places, showReading, carried, chosen, downloadFields } = kind.parts(job, {
    kind,
    settings,
    onSettings,
    rerun,
    signal,
  });
  const options = optionForm(optionGroups(kind, result), result.options);
  const untouched = options.read();
  const change = card(
    `Change the ${kind.choices.toLowerCase()}`,
    job.reach && element("p.quiet", job.reach),
    form("form", () => again(untouched, options.read()), options.node, element("button.primary.wide", kind.again)),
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
        element("h1", { tabIndex: -1 }, name(job.title ?? result.options.filename ?? "Pasted text")),
        showReading && element("p.quiet", readingLine(result), button("button.link", "How it was read", showReading)),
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

function shareCard(links, remove) {
  const fault = faultLine();
  const actions = [button("button", "Print", () => print()), button("button.danger", "Delete", () => remove(fault))];
  return card("Share", links, element("div.row", actions), fault);
}

/** What the holder of a shared link sees. */
export function sharedView(kind, job, { settings, keep, signal }) {
  const { above, body, chosen } = kind.parts(job, { kind, settings, onSettings: keep, signal });
  const title = element("h1", { tabIndex: -1 }, name(job.title ?? job.result.title ?? "Shared result"));
  return element(
    "div.result",
    element("div.heading", element("div", title, element("p.quiet", "Shared with you to read."))),
    element("div.body", above, body),
    element("aside", downloadsCard(kind, job, chosen, null, signal)),
  );
}
