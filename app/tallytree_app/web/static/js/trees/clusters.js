// The cut: a slider over the tree's weights, exact fields beside it, and the clusters that it leaves.

import { requestJson } from "../shell/api.js";
import { element, field, fill } from "../shell/elements.js";
import { faultLine, latestOnly } from "../shell/faults.js";
import { counted, names, number, sentence } from "../shell/words.js";

const CUTS = ["threshold", "num_clusters", "min_cluster_size"];
const OF_DENSITY = ["cluster_selection_epsilon", "cluster_selection", "allow_single_cluster"];

/** The cut among a view's settings. It has one of `CUTS` at most. */
export function cutOf(settings) {
  const by = CUTS.find((name) => name in settings);
  const own = [by, ...(by === "min_cluster_size" ? OF_DENSITY : [])];
  return Object.fromEntries(Object.entries(settings).filter(([name]) => own.includes(name)));
}

/** What steers a cut by density. */
function densityControls(first, unit, oninput) {
  const box = (name, value) => element("input", { type: "checkbox", value, checked: first[name] === value, oninput });
  const inputs = {
    cluster_selection_epsilon: element("input", { type: "number", min: 0, step: "any", placeholder: "Not used", oninput }),
    cluster_selection: box("cluster_selection", "leaf"),
    allow_single_cluster: box("allow_single_cluster", "true"),
  };
  inputs.cluster_selection_epsilon.value = first.cluster_selection_epsilon ?? "";
  const node = element(
    "div.looks",
    { hidden: !first.min_cluster_size },
    field(`Join clusters closer than${unit ? `, ${unit}` : ""}`, inputs.cluster_selection_epsilon),
    element("label.check", inputs.cluster_selection, "Take the smallest clusters"),
    element("label.check", inputs.allow_single_cluster, "Allow a single cluster"),
  );
  const isSet = ([, input]) => (input.type === "checkbox" ? input.checked : input.value);
  const read = () => Object.entries(inputs).filter(isSet).map(([name, input]) => [name, input.value]);
  return { node, read: () => Object.fromEntries(read()) };
}

/** `onCut` hears each cut as it is typed, and `onFound` each that the service has accepted. */
export function clusterControls({ result, links }, first, { onCut, onFound, signal }) {
  const slider = element("input", { type: "range", min: 0, disabled: true });
  const inputs = {
    threshold: element("input", { type: "number", step: "any" }),
    num_clusters: element("input", { type: "number", min: result.num_components, max: result.num_vertices }),
    min_cluster_size: element("input", { type: "number", min: 2, placeholder: "Not used" }),
  };
  const density = densityControls(first, result.weight_unit, () => inputs.min_cluster_size.oninput());
  const summary = element("p.summary", { role: "status" });
  const list = element("ol.clusters");
  const fault = faultLine();
  let [cut, steps] = [first, []];

  /** Every control follows the answer, except the one that the cut came from. */
  const ask = latestOnly(fault, async (asked, from) => {
    const query = { ...asked, limit: 0 };
    const report = await requestJson(links.clusters, { query, signal }).catch((problem) => {
      [summary, list].forEach((part) => fill(part));
      throw problem;
    });
    if (asked !== cut) return;
    const values = { num_clusters: report.num_clusters, threshold: report.short_threshold, ...asked };
    for (const [name, input] of Object.entries(inputs)) if (input !== from) input.value = values[name] ?? "";
    steps = report.steps;
    Object.assign(slider, { max: steps.length - 1, disabled: false });
    const at = report.short_threshold ?? report.short_next_weight;
    if (from !== slider && at !== null) slider.value = steps.findLastIndex((weight) => weight <= at);
    slider.ariaValueText = counted(report.num_clusters, "cluster");
    fill(summary, asked.min_cluster_size ? densitySummary(report) : summaryOf(report, result));
    fill(list, report.num_clusters > 1 && rowsOf(report));
    onFound();
  });
  const change = (name, value, from) => {
    cut = value === "" ? {} : cutOf({ [name]: String(value), ...density.read() });
    density.node.hidden = !cut.min_cluster_size;
    onCut(cut);
    ask(cut, from);
  };

  slider.oninput = () => change("threshold", steps[slider.value], slider);
  for (const [name, input] of Object.entries(inputs)) {
    input.value = first[name] ?? "";
    input.oninput = () => change(name, input.value, input);
    input.addEventListener("keydown", (event) => event.key === "Enter" && input.oninput());
  }
  ask(cut);

  const fields = element(
    "div.cut",
    field("Move the cut", slider),
    field(result.weight_unit ? `Threshold, ${result.weight_unit}` : "Threshold", inputs.threshold),
    !(result.num_graphs > 1) && [
      field("Clusters", inputs.num_clusters),
      field("Smallest dense cluster", inputs.min_cluster_size),
    ],
  );
  return { controls: [fields, density.node, summary, fault], list };
}

function densitySummary(report) {
  return [
    element("strong", counted(report.num_clusters, "cluster")),
    `, and ${counted(report.num_noise, "vertex", "vertices")} left out as noise, in grey. `,
    report.warnings.map((warning) => [sentence(warning), " "]),
  ];
}

/** The next threshold is written so that typing it in gives the cut that is promised. */
function summaryOf(report, { options: { maximum }, weight_unit: unit }) {
  return [
    element("strong", counted(report.num_clusters, "cluster")),
    report.num_singletons > 0 && `, ${number(report.num_singletons)} with a single vertex`,
    ". ",
    report.next_weight === null
      ? `No edge is cut. Move the cut to the ${maximum ? "right" : "left"} to split the tree. `
      : `Two more would merge at ${report.short_next_weight}${unit ? ` ${unit}` : ""}. `,
    report.warnings.map((warning) => [sentence(warning), " "]),
  ];
}

function rowsOf({ largest, num_clusters: total }) {
  const rows = largest.map(({ size, colour, members }, cluster) => {
    const swatch = element("span.swatch");
    swatch.style.background = colour;
    const title = element(
      "span",
      element("strong", swatch, `Cluster ${cluster}`),
      element("small", counted(size, "vertex", "vertices")),
    );
    return element("li", title, element("span", names(members, members.length, size)));
  });
  return [
    rows,
    total > rows.length &&
      element("li.quiet", element("span"), `And ${number(total - rows.length)} more. The download has all.`),
  ];
}
