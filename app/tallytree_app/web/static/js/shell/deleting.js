// Deleting a result, alone or with the other counts of its file. Only what the dialog names is deleted.

import { answerOf, byId, element, fill } from "./elements.js";
import { reporting } from "./faults.js";
import { checkNewest, checkViews, deleteJob, heldJobs, isGone, watch } from "./held.js";
import { aboutJob, number, prose, quotedTitle } from "./words.js";

/** Asks first. `tell` gets a sentence on what was deleted, and the line gets any problem. */
export async function deleteAfterAsking(job, line, tell) {
  const named = byId("delete-dialog").open ? [] : await jobsToDelete(job);
  if (named.length) await reporting(line, async () => tell(await deleteAll(named).finally(checkViews)));
}

/** The dialog opens at once. The upload's other results join it once they are all known. */
async function jobsToDelete(job) {
  const [dialog, open] = [byId("delete-dialog"), new AbortController()];
  let others = [];
  const draw = () => {
    if (isGone(job.id)) dialog.close("");
    others = others.filter(({ id }) => !isGone(id));
    byId("delete-others").hidden = !others.length;
    fill(byId("delete-about"), aboutJob(heldJobs().find(({ id }) => id === job.id) ?? job));
    fill(byId("delete-list"), others.map((other) => element("li", aboutJob(other))));
    byId("delete-all").textContent = `Delete all ${number(1 + others.length)}`;
  };
  fill(byId("delete-title"), "Delete ", prose(quotedTitle(job)), "?");
  const answered = answerOf(dialog);
  draw();
  watch({ draw }, open.signal);
  reporting(byId("delete-fault"), async () => {
    await checkNewest(job.kind, Infinity, { signal: open.signal });
    open.signal.throwIfAborted();
    others = heldJobs().filter(({ id, upload }) => upload === job.upload && id !== job.id);
    draw();
  });
  const answer = await answered;
  open.abort();
  // Its own job goes last, so that its Delete is still there after an interruption.
  return { all: [...others, job], delete: [job] }[answer] ?? [];
}

async function deleteAll(jobs) {
  const [title, total] = [quotedTitle(jobs.at(-1)), number(jobs.length)];
  let wasThere = true;
  for (const [at, { kind, id }] of jobs.entries()) {
    try {
      if (!isGone(id)) wasThere = await deleteJob(kind, id);
    } catch (problem) {
      const left = jobs.length - at;
      const what = jobs.length > 1 ? `${number(left)} of the ${total} results` : title;
      const state = problem.isKept ? `${left > 1 ? "are" : "is"} still kept` : "may still be kept";
      throw Object.assign(problem, { detail: `${what} ${state}: ${problem.detail}` });
    }
  }
  if (!wasThere) return goneSentence(jobs.at(-1));
  return jobs.length > 1 ? `All ${total} results from ${title} were deleted.` : `${title} was deleted.`;
}

export const goneSentence = (job) =>
  `${quotedTitle(job)} is no longer here. It was deleted, has expired, or belongs to another key.`;
