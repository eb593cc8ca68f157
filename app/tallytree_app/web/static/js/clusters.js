// The cut: a slider over the tree's weights, exact fields beside it, and the clusters that it leaves.

import { requestJson } from "./api.js";
import { element, field, fill } from "./elements.js";
import { faultLine, latestOnly } from "./faults.js";
import { counted, names, number, sentence } from "./words.js";

const LISTED_CLUSTERS = 10;
const LISTED_MEMBERS = 12;

/** `onCut` hears the parameters of each cut that the service has accepted. */
export function clusterControls({ result, links }, onCut, signal) {
  const slider = element("input", { type: "range", min: 0, disabled: true });
  const threshold = element("input", { type: "number", step: "any" });
  const count = element("input", {
    type: "number",
    min: result.num_components,
    max: result.num_vertices,
    value: result.num_components,
  });
  const smallest = element("input", { type: "number", min: 2, placeholder: "Not used" });
  const summary = element("p.summary", { role: "status" });
  const list = element("ol.clusters");
  const fault = faultLine();
  // The slider stops only where the clusters change. A large tree's first edges stand for the rest.
  let stops = [];

  const cut = latestOnly(fault, async (query, from) => {
    const report = await requestJson(links.clusters, { query, signal });
    if (from) {
      onCut(query);
    } else {
      const weights = new Set([
        report.min_weight,
        report.max_weight,
        ...result.edges.map((edge) => edge.weight),
      ]);
      stops = [...weights].sort((a, b) => (a < b ? -1 : 1));
      Object.assign(slider, { max: stops.length - 1, disabled: false });
    }
    if (from === smallest) threshold.value = "";
    else smallest.value = "";
    if (from !== slider && from !== smallest) {
      const at = report.threshold ?? report.next_weight;
      slider.value = Math.max(
        0,
        stops.findLastIndex((weight) => weight <= at),
      );
      slider.ariaValueText = number(at);
      if (from === count || !threshold.value) threshold.value = report.threshold ?? "";
    }
    if (!count.matches(":focus") || (from === count && !count.value)) count.value = report.num_clusters;
    fill(summary, query.min_cluster_size ? densitySummary(report) : summaryOf(report, result.options.maximum));
    fill(list, report.num_clusters > 1 && rowsOf(report));
  });

  slider.oninput = () => {
    threshold.value = stops[slider.value];
    slider.ariaValueText = number(stops[slider.value]);
    cut({ threshold: threshold.value }, slider);
  };
  threshold.onchange = () => cut({ threshold: threshold.value || null }, threshold);
  count.onchange = () => cut({ num_clusters: count.value || null }, count);
  smallest.onchange = () => cut({ min_cluster_size: smallest.value || null }, smallest);
  cut({});

  const fields = element(
    "div.cut",
    field("Move the cut", slider),
    field("Threshold", threshold),
    field("Clusters", count),
    field("Or by density, at least this many", smallest),
  );
  return { controls: [fields, summary, fault], list };
}

function densitySummary(report) {
  return [
    element("strong", counted(report.num_clusters, "cluster")),
    `, and ${counted(report.num_noise, "vertex", "vertices")} left out as noise, in grey. `,
  ];
}

function summaryOf(report, maximum) {
  return [
    element("strong", counted(report.num_clusters, "cluster")),
    report.num_singletons > 0 && `, ${number(report.num_singletons)} with a single vertex`,
    ". ",
    report.next_weight === null
      ? "No edge is cut. "
      : `Two more would merge at ${number(report.next_weight)}. `,
    report.next_weight === null && `Move the cut to the ${maximum ? "right" : "left"} to split the tree. `,
    report.warnings.map(sentence),
  ];
}

function rowsOf({ sizes, labels, num_clusters: total }) {
  const rows = sizes.slice(0, LISTED_CLUSTERS).map((size, cluster) => {
    const members = labels.filter((label) => label.cluster === cluster).map((label) => label.vertex);
    const title = element(
      "span",
      element("strong", `Cluster ${cluster}`),
      element("small", counted(size, "vertex", "vertices")),
    );
    return element("li", title, element("span", members.length > 0 && names(members, LISTED_MEMBERS, size)));
  });
  return [
    rows,
    total > rows.length &&
      element("li.quiet", element("span"), `And ${number(total - rows.length)} more. The download has all.`),
  ];
}
