// A job's downloads. They are fetched rather than linked to, so that they carry the key and can say why they fail.

import { request } from "./api.js";
import { announce, busyUntil, button, card, element } from "./elements.js";
import { faultLine, reporting } from "./faults.js";
import { downloadsOf } from "./openapi.js";

// The browser needs the address until it has begun to save.
const KEEP_MILLISECONDS = 60_000;

function save(blob, filename) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MILLISECONDS);
}

/** `chosen(name)` gives the parameters that are set on the page, such as a cut. A download gets those that it takes. */
export function downloadsCard(kind, job, chosen, fields, signal) {
  const stem = job.result.options.filename?.replace(/\.[^.]*$/, "");
  const downloadButton = ({ name, title, format, parameters }, fault) => {
    const made = button("button.small", format, () => made.ariaBusy || reporting(fault, download));
    const download = async () => {
      const query = Object.fromEntries(Object.entries(chosen(name)).filter(([key]) => parameters.includes(key)));
      announce(`Preparing ${name}`);
      const file = await busyUntil(made, request(job.links[name], { query, signal }));
      save(file, [stem, query.question, name].filter(Boolean).join("-"));
    };
    made.ariaLabel = `${title}: ${format}`;
    return made;
  };
  const downloads = downloadsOf(kind).filter(({ name }) => name in job.links);
  const rows = [...new Set(downloads.map(({ title }) => title))].map((title) => {
    const fault = faultLine();
    const buttons = downloads.filter((each) => each.title === title).map((each) => downloadButton(each, fault));
    return element("li", element("span", title), element("div.row", buttons), fault);
  });
  return card("Downloads", element("ul.downloads", rows), fields);
}
