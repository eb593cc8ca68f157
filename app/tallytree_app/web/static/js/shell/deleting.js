// Deleting a result, alone or with every other count of its file.

import { answerOf, byId } from "./elements.js";
import { deleteJob, discardJob, listJobs } from "./jobs.js";
import { number } from "./words.js";

/** Asks first. Gives a sentence on what was deleted, or null if nothing was. */
export async function deleteAfterAsking(kind, { id, upload }) {
  const { jobs } = await listJobs(kind, Infinity);
  const others = jobs.filter((job) => job.upload === upload && job.id !== id);
  const total = number(others.length + 1);
  byId("delete-others").hidden = byId("delete-all").hidden = !others.length;
  byId("delete-all").textContent = `Delete all ${total}`;
  const answer = await answerOf(byId("delete-dialog"));
  if (!answer) return null;
  await deleteJob(kind, id).catch((problem) => {
    throw Object.assign(problem, { detail: `nothing was deleted: ${problem.detail}` });
  });
  if (answer !== "all") return "The result was deleted.";
  for (const other of others) await discardJob(kind, other.id);
  return `All ${total} results from that file were deleted.`;
}
