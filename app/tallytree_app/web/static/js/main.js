// Decides what the page shows, and follows a job from its upload to its result.

import { addressOf, readAddress } from "./shell/address.js";
import { Problem } from "./shell/api.js";
import { withoutStale } from "./reading/changes.js";
import { deleteAfterAsking } from "./shell/deleting.js";
import { onDrop } from "./shell/drops.js";
import { announce, byId, element, fill, goTo } from "./shell/elements.js";
import { discardJob, endOf, newToken, startJob } from "./shell/jobs.js";
import { askForKey } from "./shell/key.js";
import { KINDS } from "./shell/kinds.js";
import { loadOpenApi } from "./shell/openapi.js";
import { hideProgress, showProgress } from "./shell/progress.js";
import { refusalView } from "./reading/refusal.js";
import { resultView } from "./shell/result.js";
import { startView } from "./shell/start.js";

let view = { calls: new AbortController() }; // what is shown: its kind, its job's id and settings, and its calls
let work = { calls: new AbortController() }; // what is awaited: whether it is an upload, and the job that Cancel deletes
let refused = null; // the failed job whose refusal is shown

function show(place, title, build) {
  view.calls.abort();
  view = { ...place, calls: new AbortController() };
  document.title = `${title} · tallytree`;
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.hash === addressOf({ kind: view.kind }) ? "page" : null;
  }
  clearRefusal();
  fill(byId("view"), build(view.calls.signal));
  scrollTo(0, 0);
}

function notify(text) {
  byId("view").prepend(element("p.notice", text));
  announce(text);
}

function showStart(kind) {
  const isFirst = !view.kind;
  show({ kind }, kind.title, (signal) =>
    startView(kind, (files, options) => upload(kind, files, options), signal),
  );
  if (!isFirst) byId("view").querySelector("h1").focus({ preventScroll: true });
}

function showResult(kind, job, showColumns) {
  const { settings } = readAddress();
  const rerun = (options) => run(kind, { job: job.id }, withoutStale(kind, job.options, options));
  const keep = (changed) => {
    const isShown = readAddress().id === job.id; // else the address is that of a recount
    view.settings = changed;
    if (isShown) history.replaceState(null, "", addressOf(view));
  };
  const remove = async () => {
    const said = await deleteAfterAsking(kind, job);
    if (!said) return;
    history.replaceState(null, "", addressOf({ kind }));
    await open();
    notify(said);
  };
  show({ kind, id: job.id, settings }, job.result.options.filename ?? kind.title, (signal) =>
    resultView(kind, job, { settings, keep, showColumns, rerun, remove, signal }),
  );
  onDrop((files) => upload(kind, files, {}));
  byId("view").querySelector("h1").focus({ preventScroll: true });
  announce(kind.headline(job.result));
}

/** A refusal goes above what is shown, which stays as it is. `again` repeats what failed. */
function showRefusal(kind, problem, again) {
  refused = problem.job;
  const retry = (chosen) => run(kind, { job: problem.job }, chosen);
  const dismiss = () => {
    if (problem.job) attempt(kind, () => discardJob(kind, problem.job));
    returnToView();
  };
  goTo(fill(byId("refusal"), refusalView(kind, problem, { retry, again, dismiss })).firstChild);
  announce("");
}

function clearRefusal() {
  refused = null;
  fill(byId("refusal"));
}

function returnToView() {
  if (!view.kind) return open(); // the service did not answer the page's first call
  history.replaceState(null, "", addressOf(view));
  clearRefusal();
  byId("view").querySelector("h1").focus();
}

/** Runs `steps` in place of whatever was awaited before, and shows their problem. */
async function attempt(kind, steps) {
  work.calls.abort();
  const mine = (work = { kind, calls: new AbortController() });
  if (!refused) clearRefusal();
  try {
    await steps(mine.calls.signal, mine);
  } catch (error) {
    if (mine.calls.signal.aborted) return;
    if (!(error instanceof Problem)) throw error;
    showRefusal(kind, error, () => attempt(kind, steps));
  } finally {
    mine.isUpload = false;
    if (work === mine) hideProgress();
  }
}

function finish(kind, job, showColumns = false) {
  if (job.status === "done") return showResult(kind, job, showColumns);
  if (!job.error) throw new Problem({ status: 404, detail: "the job was deleted" });
  throw new Problem({ ...job.error, job: job.id, given: job.options });
}

function upload(kind, files, options) {
  if (files.length === 1) run(kind, { file: files[0] }, options);
  else showRefusal(kind, new Problem({ detail: "drop one file at a time" }));
}

function run(kind, source, options) {
  // Whoever is looking at the columns sees what the change made of them.
  const showColumns = Boolean(source.job && byId("view").querySelector(".columns[open]"));
  const token = newToken();
  let id = null;
  return attempt(kind, async (signal, mine) => {
    mine.isUpload = Boolean(source.file);
    id ??= await startJob(kind, { ...source, token }, options, signal).catch((problem) => {
      if (source.job === refused && problem instanceof Problem)
        Object.assign(problem, { job: refused, given: options });
      throw problem;
    });
    Object.assign(mine, { id, isUpload: false });
    // The address keeps a job through a reload.
    const remember = () => {
      const isPassing = readAddress().id !== view.id;
      history[isPassing ? "replaceState" : "pushState"](null, "", addressOf({ kind, id }));
    };
    if (refused) {
      // The new job takes the place of the failed one and its copy of the file.
      const failed = refused;
      remember();
      clearRefusal();
      await discardJob(kind, failed);
    }
    const job = await endOf(kind, id, signal, remember);
    remember();
    finish(kind, job, showColumns);
  });
}

/** Shows what the address names. An upload goes on behind either start page. */
async function open() {
  const { route, id } = readAddress();
  const kind = KINDS.find((each) => each.route === route) ?? KINDS[0];
  if (!location.hash) history.replaceState(null, "", addressOf({ kind }));
  const { isUpload } = work;
  if (isUpload && !id) return showStart(kind);
  await attempt(kind, async (signal, mine) => {
    showProgress({ stage: "silent" });
    await loadOpenApi(signal);
    if (!id) return showStart(kind);
    try {
      const job = await endOf(kind, id, signal, (unfinished) => {
        if (unfinished) mine.id = id; // Cancel deletes only a job that is known to be unfinished
        if (view.kind !== kind || view.id) showStart(kind);
      });
      finish(kind, job);
    } catch (problem) {
      if (!signal.aborted) showStart(kind);
      throw problem;
    }
  });
  if (isUpload) notify("The upload was stopped, since you opened a result.");
}

/** The job's address stays until the service has said that the job is gone. */
function cancel() {
  const { kind, id } = work;
  if (id && readAddress().id !== id) history.pushState(null, "", addressOf({ kind, id }));
  attempt(kind, async () => {
    hideProgress();
    if (id) {
      await discardJob(kind, id).catch((problem) => {
        throw Object.assign(problem, {
          detail: `the job is not cancelled, and this address opens it: ${problem.detail}`,
        });
      });
    }
    if (!view.kind) history.replaceState(null, "", addressOf({ kind }));
    returnToView();
    announce("Cancelled.");
  });
}

byId("cancel").onclick = cancel;
byId("change-key").onclick = async () => (await askForKey()) && open();
addEventListener("popstate", open);
open();
