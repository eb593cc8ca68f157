// A job's life through the API: start, follow, list, delete.

import { request, requestJson } from "./api.js";
import { showProgress } from "./progress.js";

// A larger file is worth a call beforehand, which asks for a missing key before the file is sent.
const SMALL_BYTES = 1 << 20;
const RETRY_SECONDS = 2;
const SILENT_SECONDS = 30;
const MOST_LISTED = 500;
const MOST_REMEMBERED = 100;

const pathOf = (kind, id) => `v1/${kind.route}/${id}`;

// Where the service lists no jobs, this browser keeps the ids of its own.
const placeOf = (kind) => `tallytree ${location.pathname} ${kind.route}`;
const remembered = (kind) => localStorage.getItem(placeOf(kind))?.split(" ") ?? [];

/** All tries of one POST share a token, so that they make one job. */
export const newToken = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The new job's id. `source` has a `token`, and a `file` or the id of the `job` whose upload is used again. */
export async function startJob(kind, source, options, signal) {
  // A short job may fail before its POST is answered. An option that is refused makes no job.
  const { id } = await post(kind, source, options, signal).catch((problem) => {
    if (!problem?.job) throw problem;
    return { id: problem.job };
  });
  localStorage.setItem(
    placeOf(kind),
    [...new Set([id, ...remembered(kind)])].slice(0, MOST_REMEMBERED).join(" "),
  );
  return id;
}

async function post(kind, source, options, signal) {
  const path = `v1/${kind.route}`;
  const settings = {
    method: "POST",
    headers: { Prefer: "respond-async", "Idempotency-Key": source.token },
    signal,
  };
  showProgress({ stage: source.file ? "upload" : "queued" });
  if (!source.file) {
    // A list of columns may be too long for an address.
    const headers = { ...settings.headers, "Content-Type": "application/json" };
    const body = JSON.stringify(options);
    return requestJson(path, { ...settings, headers, body, query: { from_job: source.job } });
  }
  if (source.file.size > SMALL_BYTES) {
    await request(path, { query: { limit: 1 }, signal }).catch((problem) => {
      if (problem.status === 401) throw problem;
    });
  }
  const onUpload = (fraction) => showProgress({ stage: "upload", fraction });
  return requestJson(path, {
    ...settings,
    query: { ...options, filename: source.file.name },
    body: source.file,
    onUpload,
  });
}

/** The job once it has ended. A job outlives a restart of the service, so a short silence is waited out. */
export async function endOf(kind, id, signal, onWait) {
  for (let heard = Date.now(); ;) {
    let job = null;
    try {
      job = await requestJson(pathOf(kind, id), { headers: { Prefer: "wait=1" }, signal });
      if (!["queued", "running"].includes(job.status)) return job;
      heard = Date.now();
      showProgress(job.status === "queued" ? { stage: "queued" } : job.progress);
    } catch (problem) {
      if (!problem?.passing) throw problem;
      if (Date.now() - heard > 1000 * SILENT_SECONDS)
        throw Object.assign(problem, {
          detail: `${problem.detail}. Your job is kept, and this address opens it`,
        });
      showProgress({ stage: "silent" });
      await new Promise((resolve) => setTimeout(resolve, 1000 * (problem.retrySeconds || RETRY_SECONDS)));
    }
    signal.throwIfAborted();
    onWait(job);
  }
}

/** The newest of the user's jobs, and whether there are `more`. `local` says that they are only this browser's. */
export async function listJobs(kind, limit, settings) {
  const list = (query) => requestJson(`v1/${kind.route}`, { query, ...settings });
  try {
    const jobs = [];
    for (let after = null; ;) {
      const page = await list({ limit: Math.min(limit - jobs.length, MOST_LISTED), after });
      jobs.push(...page.jobs);
      after = page.links.next && new URL(page.links.next, location.href).searchParams.get("after");
      if (!after || jobs.length >= limit) return { jobs, more: Boolean(after) };
    }
  } catch (problem) {
    if (problem?.status !== 403) throw problem;
    const id = remembered(kind);
    return { jobs: id.length > 0 ? (await list({ id })).jobs : [], local: true };
  }
}

export const deleteJob = (kind, id) => request(pathOf(kind, id), { method: "DELETE" });

/** For a job that may have gone already. */
export const discardJob = (kind, id) =>
  deleteJob(kind, id).catch((problem) => {
    if (problem.status !== 404) throw problem;
  });
