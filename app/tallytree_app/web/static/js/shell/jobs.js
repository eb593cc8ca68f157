// Starts a job, and follows it to its end.

import { Problem, request, requestJson } from "./api.js";
import { checkViews, jobOfToken, remember } from "./held.js";
import { showProgress } from "./progress.js";
import { quotedTitle } from "./words.js";

// A larger file is worth a call beforehand, which asks for a missing key before the file is sent.
const SMALL_BYTES = 1 << 20;
const RETRY_SECONDS = 2;
const SILENT_SECONDS = 30;

/** A random UUID, which all tries of one POST share, so that they make one job. Plain HTTP has no `randomUUID`. */
export const newToken = () =>
  "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () =>
    (crypto.getRandomValues(new Uint8Array(1))[0] % 16).toString(16),
  );

/**
 * The new job's id. `source` has a `token`, and a `file` or the id of the `job` whose upload is used again.
 * The signal stops only a file that is still on its way. Once all has gone, just the answer can tell of the job.
 */
export async function startJob(kind, source, options, signal) {
  const sending = new AbortController();
  let isSent = !(source.file?.size > SMALL_BYTES);
  signal.addEventListener("abort", () => isSent || sending.abort());
  const onUpload = (fraction) => {
    isSent ||= fraction === 1;
    if (!signal.aborted) showProgress({ stage: "upload", fraction });
  };
  let id;
  try {
    ({ id } = await post(kind, source, options, sending.signal, onUpload));
  } catch (problem) {
    // A short job may fail before its POST is answered. An option that is refused makes no job.
    const isUnanswered = !(problem.status > 0 && problem.status < 500);
    id = problem.job ?? (isUnanswered && (await jobOfToken(kind, source.token).catch(() => null)));
    if (!id) throw (isUnanswered && (await unreadable(source.file))) || problem;
  }
  remember(kind, id);
  checkViews();
  return id;
}

/** A browser will not send a file that has changed since it was chosen, and reports that as a fault of the network. */
async function unreadable(file) {
  try {
    await file?.slice(0, 1).arrayBuffer();
  } catch {
    const title = quotedTitle({ filename: file.name });
    return new Problem({ detail: `${title} has been saved again or moved, or cannot be read. Choose it again` });
  }
}

async function post(kind, source, options, signal, onUpload) {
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
      job = await requestJson(`v1/${kind.route}/${id}`, { headers: { Prefer: "wait=1" }, signal });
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
