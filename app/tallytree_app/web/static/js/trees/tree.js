// A spanning tree's result: totals, pictures, clusters, bottlenecks, edges and how the file was read.

import { usedAndLeftOut } from "../reading/roles.js";
import { bottleneckCard } from "./bottleneck.js";
import { clusterControls, cutOf } from "./clusters.js";
import { card, element, field, goTo } from "../shell/elements.js";
import { lookControls } from "./looks.js";
import { picture } from "./picture.js";
import { counted, name, names, number, prose, sentence, spelled } from "../shell/words.js";

// Pictures take a worker's time, so they wait until the slider rests.
const REST_MILLISECONDS = 250;
const NO_CLUSTERS =
  "Edges that are already built stay whatever they weigh, so this tree would give false clusters and bottlenecks. " +
  "For those, empty “Column of edges already built” under Options, and find it again.";
const REACHABILITY =
  "These weights are no plain distances. Each is the distance between its ends, or the distance from either end " +
  "to the last of its neighbours that measure density, whichever is greatest.";

const isByDensity = ({ options }) => options.min_samples > 1;

/** The total, under the name of what it sums. */
export function totalOf(result) {
  const { total_weight: total, weight_column: column, weight_unit: unit } = result;
  const summed = isByDensity(result) ? "mutual reachability" : unit ? "distance" : (column ?? "weight");
  return `Total ${summed}: ${number(total)}${unit ? ` ${unit}` : ""}`;
}

export function treeParts(job, { settings, onSettings, signal }) {
  const { result, links } = job;
  const cuttable = "clusters" in links && result.num_tree_edges > 0;
  const tree = picture(links["tree.svg"], "The tree", signal);
  const dendrogram = cuttable && "dendrogram.svg" in links && picture(links["dendrogram.svg"], "The dendrogram", signal);
  const looks = lookControls(result, settings, {
    onchange() {
      onSettings(shown());
      tree.draw(shown());
    },
    onFind: (wanted) => tree.find(shown(), wanted),
  });
  const coordinates = element("input", { type: "checkbox" });
  const thresholds = element("input", { type: "text", placeholder: "The cut that is shown", autocomplete: "off" });
  let cut = cuttable ? cutOf(settings) : {};
  let resting = null;
  const shown = () => ({ ...cut, ...looks.read() });
  const draw = () => {
    tree.draw(shown());
    if (dendrogram) dendrogram.draw(cut);
  };
  const onCut = (asked) => {
    cut = asked;
    clearTimeout(resting);
    onSettings(shown());
  };
  const onFound = () => (resting = setTimeout(draw, resting === null ? 0 : REST_MILLISECONDS));
  const clusters = cuttable && clusterControls(job, cut, { onCut, onFound, signal });
  if (!cuttable) draw();

  const drawn = card(
    cuttable ? "The tree and its clusters" : "The tree",
    result.completion && !result.sites && !cuttable && element("p.quiet", NO_CLUSTERS),
    clusters.controls,
    looks.node,
    tree.node,
    clusters.list,
  );
  const merges = dendrogram && card("Dendrogram", dendrogram.node);
  const bottleneck = cuttable && bottleneckCard(job, signal);
  const reading = result.reading && readingCard(result);
  return {
    body: [
      totalsCard(result),
      result.graphs && graphsCard(result),
      drawn,
      result.sites && sitesCard(result.sites),
      merges,
      bottleneck,
      edgesCard(result),
      reading,
    ],
    places: cuttable ? { ...(merges && { Dendrogram: () => goTo(merges) }), Bottleneck: () => goTo(bottleneck) } : {},
    showReading: () => goTo(reading),
    carried: shown,
    chosen(download) {
      const threshold = download === "clusters.csv" && thresholds.value.match(/[^\s,;]+/g);
      if (threshold) return { threshold };
      return { ...shown(), highlight: tree.found(), with_coordinates: coordinates.checked || null };
    },
    downloadFields: [
      cuttable && field("Levels in the clusters’ CSV", thresholds, "Thresholds such as 4 7 15 give a column each."),
      result.options.metric &&
        "tree.csv" in links &&
        element("label.check", coordinates, "Add the ends’ coordinates to the rows"),
    ],
  };
}

const boundOf = ({ sites, lower_bound: bound, weight_unit: unit }) =>
  sites.proven_lightest
    ? "No other tree that joins these sites is lighter."
    : `Lower bound: no tree that joins these sites weighs less than ${number(bound)}${unit ? ` ${unit}` : ""}.`;

function totalsCard(result) {
  const { completion, uniqueness, warnings } = result;
  const total = (title, value) => element("div", element("dt", title), element("dd", number(value)));
  const edge = ({ source, target, graph }) => [name(source), " – ", name(target), graph && [" in ", name(graph)]];
  return element(
    "section.card.totals",
    element(
      "p.kicker",
      result.sites
        ? `Network that joins ${counted(result.sites.num_sites, "site")}`
        : `${result.options.maximum ? "Maximum" : "Minimum"} spanning ${result.num_components > 1 ? "forest" : "tree"}`,
    ),
    element("h2", prose(totalOf(result))),
    isByDensity(result) && element("p.quiet", REACHABILITY),
    element(
      "dl",
      result.graphs && total("Graphs", result.num_graphs),
      total("Vertices", result.num_vertices),
      total(result.options.metric ? "Pairs of points" : "Edges given", result.num_edges),
      total("Edges kept", result.num_tree_edges),
      total("Components", result.num_components),
      completion && [
        total("Already built", completion.required_weight),
        total("Left to build", completion.new_weight),
      ],
    ),
    result.sites && element("p.quiet", boundOf(result)),
    uniqueness &&
      element(
        "p.quiet",
        uniqueness.swap
          ? [
              "Another tree has the same weight: swap ",
              edge(uniqueness.swap.remove),
              " for ",
              edge(uniqueness.swap.add),
              ".",
            ]
          : "No other tree has this weight.",
      ),
    warnings.length > 0 &&
      element(
        "div.warnings",
        element("strong", "Take note"),
        element(
          "ul",
          warnings.map((warning) => element("li", sentence(warning))),
        ),
      ),
  );
}

function graphsCard({ graphs, num_graphs: total }) {
  return rowsCard(`The ${counted(total, "graph")}`, "The graphs", graphs, total, [
    ["Graph", "", (row) => name(row.graph)],
    ["Vertices", ".number", (row) => number(row.vertices)],
    ["Components", ".number", (row) => number(row.components)],
    ["Total weight", ".number", (row) => number(row.total_weight)],
  ]);
}

/** Those that cannot be reached come first. */
function sitesCard({ names: listed, num_sites: total, unreached, num_unreached: numUnreached }) {
  const apart = new Set(unreached);
  const others = unreached.length < numUnreached ? [] : listed.filter((site) => !apart.has(site));
  const rows = [...unreached.map((site) => [site, "no route"]), ...others.map((site) => [site, "joined"])];
  return rowsCard(`The ${counted(total, "site")}`, "The sites", rows, total, [
    ["Site", "", ([site]) => name(site)],
    ["State", "", ([, state]) => state],
  ]);
}

function edgesCard(result) {
  const { edges, num_tree_edges: total, completion, graphs, weight_unit: unit } = result;
  const weight = `${isByDensity(result) ? "Mutual reachability" : "Weight"}${unit ? `, ${unit}` : ""}`;
  return rowsCard(`The tree’s ${counted(total, "edge")}`, "The tree’s edges", edges, total, [
    graphs && ["Graph", "", (edge) => name(edge.graph)],
    ["From", "", (edge) => name(edge.source)],
    ["To", "", (edge) => name(edge.target)],
    [weight, ".number", (edge) => number(edge.weight)],
    completion && ["State", "", (edge) => (edge.required ? "built" : "new")],
  ]);
}

/** The first `rows` of `total`. A column is its title, its class, and what makes its cell. */
function rowsCard(title, ariaLabel, rows, total, columns) {
  const shown = columns.filter(Boolean);
  const heads = shown.map(([head, style]) => element(`th${style}`, { scope: "col" }, head));
  const cellsOf = (row) => shown.map(([, style, cell]) => element(`td${style}`, cell(row)));
  const table = element(
    "table",
    element("thead", element("tr", heads)),
    element(
      "tbody",
      rows.map((row) => element("tr", cellsOf(row))),
    ),
  );
  return card(
    title,
    rows.length < total && element("p.quiet", `These are the first ${number(rows.length)}. The downloads have all.`),
    element("div.scroll", { tabIndex: 0, role: "region", ariaLabel }, table),
  );
}

function readingCard({ reading, algorithm, backend }) {
  const row = (title, ...value) => [element("dt", title), element("dd", value)];
  const lines = (texts) => texts.map((text) => element("div", sentence(text)));
  const [used, leftOut] = usedAndLeftOut(reading);
  return card(
    "How the file was read",
    element(
      "dl.facts",
      row("Format", [...new Set([reading.format, reading.layout, reading.encoding])].filter(Boolean).join(", ")),
      used.length > 0 && row("Columns used", names(used, 30)),
      leftOut.length > 0 && row("Columns left out", names(leftOut, 30)),
      row(
        "Repairs",
        reading.repairs.length ? lines(reading.repairs.map(({ what, count }) => `${what}: ${number(count)}`)) : "None",
      ),
      reading.notes.length > 0 && row("Notes", lines(reading.notes)),
      row("Found by", `${spelled(algorithm)}, on the ${backend === "cuda" ? "GPU" : "CPU"}`),
    ),
  );
}
