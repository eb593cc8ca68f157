// Decides what the page shows, and follows a job from its upload to its result.

import { addressOf, readAddress } from "./shell/address.js";
import { Problem, requestJson } from "./shell/api.js";
import { deleteAfterAsking, goneSentence } from "./shell/deleting.js";
import { onDrop } from "./shell/drops.js";
import { announce, byId, element, fill, goTo } from "./shell/elements.js";
import { checkJob, checkViews, deleteJob, isGone, jobOfToken, watch } from "./shell/held.js";
import { endOf, newToken, startJob } from "./shell/jobs.js";
import { askForKey } from "./shell/key.js";
import { KINDS } from "./shell/kinds.js";
import { loadOpenApi } from "./shell/openapi.js";
import { hideProgress, showProgress } from "./shell/progress.js";
import { refusalView } from "./reading/refusal.js";
import { resultView, sharedView } from "./shell/result.js";
import { startView } from "./shell/start.js";
import { prose } from "./shell/words.js";

let view = { calls: new AbortController() }; // what is shown: its kind, its job's id, filename and settings, and its calls
let work = { calls: new AbortController() }; // what is awaited: its `source` and `options`, and the job that Cancel deletes
let refused = null; // the kind, id and filename of the failed job whose refusal is shown

function show(place, title, build) {
  view.calls.abort();
  view = { ...place, calls: new AbortController() };
  document.title = `${title} · tallytree`;
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.hash === addressOf({ kind: view.kind }) ? "page" : null;
  }
  fill(byId("view"), build(view.calls.signal));
  scrollTo(0, 0);
}

function notify(text) {
  byId("view").querySelector(":scope > .notice")?.remove();
  byId("view").prepend(element("p.notice", prose(text)));
  announce(text);
}

function showStart(kind) {
  const isFirst = !view.kind;
  show({ kind }, kind.title, (signal) =>
    startView(kind, (files, options) => upload(kind, files, options), signal),
  );
  if (!isFirst) byId("view").querySelector("h1").focus({ preventScroll: true });
}

async function showResult(kind, job, signal, showColumns) {
  const { settings } = readAddress();
  const shown = await kind.inView(kind, job, settings, signal);
  signal.throwIfAborted();
  const rerun = (options, settings) => run(kind, { job: job.id }, options, settings);
  const keep = (changed) => {
    const isShown = readAddress().id === job.id; // else the address is that of a recount
    view.settings = changed;
    if (isShown) history.replaceState(null, "", addressOf(view));
  };
  const { filename } = job.result.options;
  const summary = { ...job, kind, filename, outcome: kind.headline(job.result) };
  const remove = (line) => deleteAfterAsking(summary, line, notify);
  clearRefusal();
  show({ kind, id: job.id, filename, settings }, filename ?? kind.title, (signal) =>
    resultView(kind, shown, { settings, keep, showColumns, rerun, remove, signal }),
  );
  onDrop((files) => upload(kind, files, {}));
  byId("view").querySelector("h1").focus({ preventScroll: true });
  announce(kind.headline(shown.result));
}

/** A shared link's result. Where the link no longer works, only a heading stands below the refusal. */
async function showShared(kind, signal) {
  const { secret, settings } = readAddress();
  const place = { kind, secret, settings };
  const keep = (changed) => history.replaceState(null, "", addressOf(Object.assign(view, { settings: changed })));
  show(place, "Shared result", () => element("h1", { tabIndex: -1 }, "Shared result"));
  const job = await requestJson(`v1/shared/${kind.route}/${secret}`, { signal });
  const shown = await kind.inView(kind, job, settings, signal);
  show(place, job.result.title ?? "Shared result", (signal) => sharedView(kind, shown, { settings, keep, signal }));
  announce(kind.headline(shown.result));
}

/** A refusal goes above what is shown, which stays as it is. `again` repeats what failed. */
function showRefusal(kind, problem, again) {
  refused = problem.job && { kind, id: problem.job, filename: problem.given?.filename };
  const retry = (chosen) => run(kind, { job: problem.job }, chosen, problem.settings);
  goTo(fill(byId("refusal"), refusalView(kind, problem, { retry, again, dismiss: returnToView })).firstChild);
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
    if (!(error instanceof Problem)) reportError(error);
    const problem = error instanceof Problem ? error : new Problem({ detail: `this page failed: ${error}` });
    showRefusal(kind, problem, () => attempt(kind, steps));
  } finally {
    mine.source = null;
    if (work === mine) hideProgress();
    checkViews();
  }
}

function finish(kind, job, signal, showColumns = false) {
  if (job.status === "done") return showResult(kind, job, signal, showColumns);
  if (!job.error) throw new Problem({ status: 404, detail: "the job was deleted" });
  throw new Problem({ ...job.error, job: job.id, given: job.options, settings: readAddress().settings });
}

function upload(kind, files, options) {
  if (files.length === 1) return run(kind, { file: files[0] }, options);
  const isShapefile = files.some(({ name }) => /\.shp$/i.test(name));
  const detail = isShapefile ? "put the Shapefile’s parts in one zip archive, and drop that" : "drop one file at a time";
  showRefusal(kind, new Problem({ detail }));
}

function run(kind, source, options, settings) {
  const isSameSource = work.source && work.source.file === source.file && work.source.job === source.job;
  if (isSameSource && JSON.stringify(work.options) === JSON.stringify(options)) return; // a second press
  // Whoever is looking at the columns sees what the change made of them.
  const showColumns = Boolean(source.job && byId("view").querySelector(".columns[open]"));
  const isOfRefused = Boolean(refused) && source.job === refused.id;
  const token = newToken();
  let id = null;
  return attempt(kind, async (signal, mine) => {
    const starting = id ? Promise.resolve(id) : startJob(kind, { ...source, token }, options, signal);
    Object.assign(mine, { source, options, token, starting });
    id = mine.id = await starting.catch((problem) => {
      if (isOfRefused && problem.status !== 404) Object.assign(problem, { job: source.job, given: options, settings });
      throw problem;
    });
    signal.throwIfAborted();
    // The address keeps a job through a reload.
    const remember = () => {
      const isPassing = readAddress().id !== view.id;
      history[isPassing ? "replaceState" : "pushState"](null, "", addressOf({ kind, id, settings }));
    };
    if (refused) remember();
    clearRefusal();
    const job = await endOf(kind, id, signal, remember);
    // The same file, read another way, takes its refusal's place. If that fails, the list still shows both.
    if (isOfRefused && job.status !== "cancelled") await deleteJob(kind, source.job).catch(() => {});
    signal.throwIfAborted();
    remember();
    await finish(kind, job, signal, showColumns);
  });
}

/** Shows what the address names. An upload goes on behind either start page. */
async function open() {
  const { route, id, secret } = readAddress();
  const kind = KINDS.find((each) => each.route === route) ?? KINDS[0];
  if (!location.hash) history.replaceState(null, "", addressOf({ kind }));
  const { source, starting } = work;
  const isUpload = source?.file && !work.id;
  clearRefusal();
  if (isUpload && !id && !secret) return showStart(kind);
  await attempt(kind, async (signal, mine) => {
    showProgress({ stage: "silent" });
    await loadOpenApi(signal);
    if (secret) return showShared(kind, signal);
    if (!id) return showStart(kind);
    try {
      const job = await endOf(kind, id, signal, (unfinished) => {
        if (unfinished) mine.id = id; // Cancel deletes only a job that is known to be unfinished
        if (view.kind !== kind || view.id || view.secret) showStart(kind);
      });
      await finish(kind, job, signal);
    } catch (problem) {
      if (!signal.aborted) showStart(kind);
      throw problem;
    }
  });
  if (!isUpload) return;
  const isKept = await starting.catch(() => null);
  notify(isKept ? "Your upload is among your results." : "The upload was stopped, since you opened a result.");
}

/** Says "Cancelled" only once the service has no such job. Until then the job's address stays. */
function cancel() {
  const { kind, id, token, starting, isCancel } = work;
  if (isCancel) return; // a second press
  attempt(kind, async (signal, mine) => {
    mine.isCancel = true;
    showProgress({ stage: "cancel" });
    let made = id;
    try {
      made ??= await starting?.catch(() => jobOfToken(kind, token));
      if (made) await deleteJob(kind, made);
    } catch (problem) {
      signal.throwIfAborted();
      if (made && readAddress().id !== made) history.pushState(null, "", addressOf({ kind, id: made }));
      const state = problem.isKept ? "is not cancelled" : "may not be cancelled";
      problem.detail = `the job ${state}${made ? ", and this address opens it" : ""}: ${problem.detail}`;
      throw problem;
    }
    signal.throwIfAborted();
    if (!view.kind) history.replaceState(null, "", addressOf({ kind }));
    returnToView();
    announce("Cancelled.");
  });
}

// A result or a refusal stays only while the service holds its job. A check that fails is made again later.
watch({
  check: () => [view, refused].map((shown) => shown?.id && checkJob(shown.kind, shown.id).catch(() => {})),
  draw() {
    for (const shown of [refused, view].filter((each) => isGone(each?.id))) {
      if (shown === view) showStart(view.kind);
      else clearRefusal();
      if (readAddress().id === shown.id) history.replaceState(null, "", addressOf(view));
      notify(goneSentence(shown));
    }
  },
});

// The second click of a double click would land on whatever the first has put under the pointer.
function dropSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button:not(.chips *)")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", dropSecondClick, { capture: true });
byId("cancel").onclick = cancel;
byId("change-key").onclick = async () => (await askForKey()) && open();
addEventListener("popstate", open);
open();
