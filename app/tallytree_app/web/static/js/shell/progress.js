// The bar that shows an upload or a job, with its Cancel button.

import { announce, byId } from "./elements.js";

const STAGES = {
  upload: "Uploading",
  queued: "Waiting for a worker",
  cancel: "Cancelling",
  silent: "Waiting for the service",
  read: "Reading the file",
  count: "Counting the questions",
  tally: "Counting head to head",
  links: "Finding the defeats",
  paths: "Finding the strongest paths",
  rank: "Ranking",
  committee: "Filling the seats",
  resample: "Counting the resamples",
  draw: "Drawing ballots",
  analysis: "Trying the other rules",
  tree: "Finding the tree",
  store: "Saving the result",
};

export function showProgress({ stage, fraction }) {
  const words = STAGES[stage] ?? "Working";
  byId("progress").hidden = false;
  byId("progress-stage").textContent = fraction > 0 ? `${words}: ${Math.floor(100 * fraction)}%` : words;
  if (fraction > 0) byId("progress-bar").value = fraction;
  else byId("progress-bar").removeAttribute("value");
  announce(words);
}

export function hideProgress() {
  byId("progress").hidden = true;
}
