// The user's results of both kinds, on the start page.

import { addressOf } from "./address.js";
import { deleteAfterAsking } from "./deleting.js";
import { announce, button, element, fill } from "./elements.js";
import { faultLine, reporting } from "./faults.js";
import { checkNewest, heldJobs, isUnlisted, watch } from "./held.js";
import { KINDS } from "./kinds.js";
import { aboutJob, prose, titleOf } from "./words.js";

const FIRST_LISTED = 8;
const UNFINISHED_SECONDS = 1;

export function jobList(signal) {
  const [list, notice, fault, undeleted] = [element("div"), element("p.notice"), faultLine(), faultLine()];
  let [limit, hasMore, drawn, timer] = [FIRST_LISTED, null, "", null]; // `hasMore` is null until the first answer
  const more = (words, next) => button("button.small", words, () => reporting(fault, () => load(next)));
  const tell = (said) => (fill(notice, prose(said)), announce(said));
  const remove = (job) => (fill(notice), deleteAfterAsking(job, undeleted, tell));

  function draw() {
    const jobs = heldJobs();
    const rows = jobs.slice(0, limit).map((job) => rowOf(job, remove));
    const rest = (jobs.length > limit || hasMore) && more("Show more", 4 * limit);
    const shown = JSON.stringify([rows.map((row) => row.id + row.textContent), Boolean(rest)]);
    if (hasMore === null || shown === drawn) return;
    drawn = shown;
    const focused = list.contains(document.activeElement) && document.activeElement;
    const [row, tag] = [focused && focused.closest("li")?.id, focused.tagName];
    fill(
      list,
      rows.length > 0 && [
        element("h2", "Your results"),
        isUnlisted && element("p.quiet", "This service lists no results, so only this browser knows of these."),
        element("ul.card", rows),
        rest,
      ],
    );
    if (row) list.querySelector(`#${row} ${tag}`)?.focus({ preventScroll: true });
  }

  // The start page does not ask for a key until the user wants something that needs one.
  async function load(next, quietly = false) {
    limit = next;
    try {
      const checks = KINDS.map((kind) => checkNewest(kind, limit, { signal, quietly }));
      hasMore = (await Promise.all(checks)).includes(true);
      draw();
    } catch (problem) {
      if (problem?.status !== 401) throw problem;
      [hasMore, drawn] = [null, ""];
      fill(list, element("h2", "Your results"), more("Show them, with your key", limit));
    } finally {
      clearTimeout(timer);
      const isUnfinished = heldJobs().slice(0, limit).some(({ status }) => ["queued", "running"].includes(status));
      if (isUnfinished && !signal.aborted) timer = setTimeout(check, 1000 * UNFINISHED_SECONDS);
    }
  }

  const check = () => signal.aborted || reporting(fault, () => load(limit, true), { unasked: true });
  watch({ draw, check }, signal);
  check();
  return element("section.jobs", { ariaLabel: "Your results" }, notice, undeleted, list, fault);
}

function rowOf(job, remove) {
  const title = titleOf(job);
  const removal = button("button.small.danger", "Delete", () => remove(job));
  removal.ariaLabel = `Delete ${title}`;
  const opening = element("a.button.small", { href: addressOf(job), ariaLabel: `Open ${title}` }, "Open");
  return element(
    "li",
    { id: `job-${job.id}` },
    element("div", element("strong", prose(title)), aboutJob(job)),
    element("div.row", opening, removal),
  );
}
