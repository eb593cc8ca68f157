// The page's one model of the jobs that the service holds. Only the service's answers change it.

import { request, requestJson } from "./api.js";
import { currentKey } from "./stored-key.js";

const MOST_LISTED = 500;
const MOST_NAMED = 100;
const CHECK_SECONDS = 30;

const known = new Map(); // by id: the `job`, or null once it is gone, and the call that said so
const views = new Set();
let calls = 0;

/** Where the service lists no jobs, this browser keeps the ids of its own. */
export let isUnlisted = false;
const placeOf = (kind) => `tallytree ${location.pathname} ${kind.route}`;
const remembered = (kind) => localStorage.getItem(placeOf(kind))?.split(" ") ?? [];
export const remember = (kind, id) =>
  localStorage.setItem(placeOf(kind), [...new Set([id, ...remembered(kind)])].slice(0, MOST_NAMED).join(" "));

/** The user's jobs, newest first. Each has its `kind`. */
export const heldJobs = () =>
  [...known.values()]
    .flatMap(({ job, key }) => (job && key === currentKey() ? [job] : []))
    .filter((job) => !isUnlisted || remembered(job.kind).includes(job.id))
    .sort((a, b) => new Date(b.created) - new Date(a.created));

export const isGone = (id) => known.get(id)?.job === null && known.get(id).key === currentKey();

/** `ask` gives the `jobs` that it found, and the ids that it `sought`. A late answer never undoes a newer one. */
async function learn(kind, ask) {
  const call = ++calls;
  const answer = await ask();
  const found = new Map(answer.jobs.map((job) => [job.id, { ...job, kind }]));
  for (const id of [...answer.sought, ...found.keys()]) {
    if (!(known.get(id)?.call > call)) known.set(id, { job: found.get(id) ?? null, call, key: currentKey() });
  }
  for (const view of [...views]) view.draw();
  return answer;
}

const list = (kind, query, settings) => requestJson(`v1/${kind.route}`, { query, ...settings });

export const checkJob = (kind, id) =>
  learn(kind, async () => ({ ...(await list(kind, { id }, { quietly: true })), sought: [id].flat() }));

/** The id of the job that a POST with this token made, if it made one. */
export const jobOfToken = async (kind, token) => (await list(kind, { idempotency_key: token })).jobs[0]?.id;

/** Checks the newest jobs, and says whether there are more. */
export async function checkNewest(kind, limit, settings) {
  const newest = async () => {
    const jobs = [];
    let after = null;
    do {
      const page = await list(kind, { limit: Math.min(limit - jobs.length, MOST_LISTED), after }, settings);
      jobs.push(...page.jobs);
      after = page.links.next && new URL(page.links.next, location.href).searchParams.get("after");
    } while (after && jobs.length < limit);
    const oldest = after ? new Date(jobs.at(-1).created) : 0;
    const covered = heldJobs().filter((job) => job.kind === kind && new Date(job.created) >= oldest);
    return { jobs, more: Boolean(after), sought: covered.map((job) => job.id) };
  };
  try {
    if (!isUnlisted) return (await learn(kind, newest)).more;
  } catch (problem) {
    if (problem?.status !== 403) throw problem;
    isUnlisted = true;
  }
  if (remembered(kind).length) await checkJob(kind, remembered(kind));
  return false;
}

/** Says whether the job was still there. A problem's `isKept` says that the job is known to be there yet. */
export async function deleteJob(kind, id) {
  let wasThere = true;
  try {
    await request(`v1/${kind.route}/${id}`, { method: "DELETE" });
  } catch (problem) {
    wasThere = problem.status !== 404;
    const checked = wasThere && (await checkJob(kind, id).catch(() => null)); // perhaps only the answer was lost
    if (wasThere && !isGone(id)) throw Object.assign(problem, { isKept: Boolean(checked) });
  }
  await learn(kind, () => ({ jobs: [], sought: [id] }));
  return wasThere;
}

/** Until the signal, `view.draw` follows each change, and `view.check` asks after the jobs that it shows. */
export function watch(view, signal) {
  views.add(view);
  signal?.addEventListener("abort", () => views.delete(view));
}

export function checkViews() {
  if (!document.hidden) for (const view of [...views]) view.check?.();
}

addEventListener("focus", checkViews);
addEventListener("visibilitychange", checkViews);
setInterval(checkViews, 1000 * CHECK_SECONDS);
