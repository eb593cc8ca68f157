// The user's results of both kinds, on the start page.

import { addressOf } from "./address.js";
import { deleteAfterAsking } from "./deleting.js";
import { announce, button, element, fill } from "./elements.js";
import { faultLine, reporting } from "./faults.js";
import { listJobs } from "./jobs.js";
import { KINDS } from "./kinds.js";
import { prose, sentence, visible } from "./words.js";

const FIRST_LISTED = 8;
const STATES = { queued: "Waiting for a worker", running: "Running" };

const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function jobList(signal) {
  const [list, notice, fault] = [element("div"), element("p.notice"), faultLine()];

  const remove = (job, line) =>
    reporting(line, async () => {
      const said = await deleteAfterAsking(job.kind, job);
      if (!said) return;
      fill(notice, said);
      announce(said);
      await load(list.querySelectorAll("li").length);
    });

  // The start page does not ask for a key until the user wants something that needs one.
  async function load(limit, quietly = false) {
    const more = (words, next) => button("button.small", words, () => reporting(fault, () => load(next)));
    let pages;
    try {
      pages = await Promise.all(KINDS.map((kind) => listJobs(kind, limit, { signal, quietly })));
    } catch (problem) {
      if (problem?.status !== 401) throw problem;
      return fill(list, element("h2", "Your results"), more("Show them, with your key", limit));
    }
    const jobs = pages
      .flatMap((page, at) => page.jobs.map((job) => ({ ...job, kind: KINDS[at] })))
      .sort((a, b) => new Date(b.created) - new Date(a.created));
    const rows = jobs.slice(0, limit).map((job) => rowOf(job, remove));
    fill(
      list,
      rows.length > 0 && [
        element("h2", "Your results"),
        pages[0].local &&
          element("p.quiet", "This service lists no results, so only this browser knows of these."),
        element("ul.card", rows),
        (jobs.length > limit || pages.some((page) => page.more)) && more("Show more", 4 * limit),
      ],
    );
  }

  reporting(fault, () => load(FIRST_LISTED, true));
  return element("section.jobs", { ariaLabel: "Your results" }, notice, list, fault);
}

function rowOf(job, remove) {
  const title = visible(job.filename ?? "Pasted text");
  const fault = faultLine();
  const outcome =
    job.status === "failed"
      ? element("span.fault", "Refused: ", sentence(job.outcome ?? "", job.kind))
      : prose(job.outcome ?? STATES[job.status] ?? "");
  const removal = button("button.small.danger", "Delete", () => remove(job, fault));
  removal.ariaLabel = `Delete ${title}`;
  return element(
    "li",
    element(
      "div",
      element("strong", prose(title)),
      element("div.outcome", outcome),
      element(
        "small",
        job.upload !== job.id && `${job.kind.repeated} `,
        when(job.created),
        job.expires && ` · kept until ${when(job.expires)}`,
      ),
    ),
    element(
      "div.row",
      element("a.button.small", { href: addressOf(job), ariaLabel: `Open ${title}` }, "Open"),
      removal,
    ),
    fault,
  );
}
