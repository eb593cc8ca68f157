// Decides what the page shows. The address is `#KIND` for the start, and `#KIND/ID` for a job.

import { Problem } from "./api.js";
import { withoutStale } from "./changes.js";
import { announce, answerOf, byId, element, fill, goTo } from "./elements.js";
import { startView } from "./start.js";
import { deleteJob, endOf, startJob } from "./jobs.js";
import { askForKey } from "./key.js";
import { KINDS } from "./kinds.js";
import { loadOpenApi } from "./openapi.js";
import { hideProgress, showProgress } from "./progress.js";
import { refusalView } from "./refusal.js";
import { resultView } from "./result.js";

let view = { calls: new AbortController() }; // what is shown: its kind, its job's id and history state, and its calls
let work = { calls: new AbortController() }; // what is awaited, and the id of the job that Cancel deletes
let refused = null; // the failed job whose refusal is shown

const addressOf = ({ kind, id }) => (id ? `#${kind.route}/${id}` : `#${kind.route}`);

function show(kind, id, title, build) {
  view.calls.abort();
  view = { kind, id, state: id && history.state, calls: new AbortController() };
  document.title = `${title} · tallytree`;
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.hash === addressOf({ kind }) ? "page" : null;
  }
  clearRefusal();
  fill(byId("view"), build(view.calls.signal));
  scrollTo(0, 0);
}

function showStart(kind) {
  show(kind, null, kind.title, () => startView(kind, (file, options) => run(kind, { file }, options)));
}

function showResult(kind, job, showColumns) {
  // A result's own options also hold what the service filled in, which another reading may fill in differently.
  const given = history.state?.options ?? job.result.options;
  const rerun = (options) => run(kind, { job: job.id }, withoutStale(given, options));
  const remove = async () => {
    if (!(await answerOf(byId("delete-dialog")))) return;
    await deleteJob(kind, job.id);
    history.replaceState(null, "", addressOf({ kind }));
    await open();
    byId("view").prepend(element("p.notice", "The result was deleted."));
    announce("The result was deleted.");
  };
  show(kind, job.id, job.result.options.filename ?? kind.title, (signal) =>
    resultView(kind, job, { given, showColumns, rerun, remove, signal }),
  );
  byId("view").querySelector("h1").focus({ preventScroll: true });
  announce(kind.headline(job.result));
}

/** A refusal goes above what is shown, which stays as it is. */
function showRefusal(kind, problem, options) {
  refused = problem.job;
  const retry = (chosen) => run(kind, { job: problem.job }, withoutStale(options, chosen));
  const dismiss = () => {
    if (problem.job) attempt(kind, {}, () => deleteJob(kind, problem.job));
    returnToView();
  };
  goTo(fill(byId("refusal"), refusalView(kind, problem, options, { retry, dismiss })).firstChild);
  announce("");
}

function clearRefusal() {
  refused = null;
  fill(byId("refusal"));
}

function returnToView() {
  if (!view.kind) return open(); // the service did not answer the page's first call
  history.replaceState(view.state, "", addressOf(view));
  clearRefusal();
  byId("view").querySelector("h1").focus();
}

/** Runs `steps` in place of whatever was awaited before, and shows their problem. */
async function attempt(kind, options, steps) {
  work.calls.abort();
  const mine = (work = { calls: new AbortController() });
  try {
    await steps(mine.calls.signal, mine);
  } catch (error) {
    if (mine.calls.signal.aborted) return;
    if (!(error instanceof Problem)) throw error;
    showRefusal(kind, error, options);
  } finally {
    if (work === mine) hideProgress();
  }
}

function finish(kind, job, showColumns = false) {
  if (job.status !== "done")
    throw new Problem(
      job.error ? { ...job.error, job: job.id } : { status: 404, detail: "the job was deleted" },
    );
  showResult(kind, job, showColumns);
}

function run(kind, source, options) {
  // Whoever is looking at the columns sees what the change made of them.
  const showColumns = Boolean(source.job && byId("view").querySelector(".columns[open]"));
  return attempt(kind, options, async (signal, mine) => {
    const { id } = await startJob(kind, source, options, signal).catch((problem) => {
      // A short job may fail before its POST is answered. An option that is refused makes no job.
      if (problem?.job) return { id: problem.job };
      if (source.job === refused && problem instanceof Problem) problem.job = refused;
      throw problem;
    });
    mine.id = id;
    // The address keeps a job through a reload. A failed job does not say its options, so they go with it.
    const remember = () => {
      const passing = location.hash !== addressOf(view);
      history[passing ? "replaceState" : "pushState"]({ options }, "", addressOf({ kind, id }));
    };
    if (refused) {
      // Nothing would lead back to the failed job and its copy of the file.
      const failed = refused;
      remember();
      clearRefusal();
      await deleteJob(kind, failed);
    }
    const job = await endOf(kind, id, signal, remember);
    remember();
    finish(kind, job, showColumns);
  });
}

/** Shows what the address names. */
function open() {
  const [, route, id] = location.hash.match(/^#([\w-]+)(?:\/(\w+))?/) ?? [];
  const kind = KINDS.find((each) => each.route === route) ?? KINDS[0];
  if (!location.hash) history.replaceState(null, "", addressOf({ kind }));
  const first = !view.kind;
  return attempt(kind, history.state?.options ?? {}, async (signal, mine) => {
    await loadOpenApi(signal);
    const start = () => {
      showStart(kind);
      if (!first) byId("view").querySelector("h1").focus({ preventScroll: true });
    };
    if (!id) return start();
    showProgress({ stage: "silent" });
    try {
      // Cancel deletes only a job that is known to be unfinished.
      finish(
        kind,
        await endOf(kind, id, signal, (job) => {
          if (job) mine.id = id;
          if (view.kind !== kind || view.id) start();
        }),
      );
    } catch (problem) {
      if (!signal.aborted) start();
      throw problem;
    }
  });
}

byId("cancel").onclick = async () => {
  const { id } = work;
  if (!view.kind) showStart(KINDS[0]);
  const { kind } = view;
  returnToView();
  await attempt(kind, {}, async () => {
    if (id) await deleteJob(kind, id);
    announce("Cancelled.");
  });
};
byId("change-key").onclick = async () => (await askForKey()) && open();
addEventListener("popstate", open);
open();
