// The best route between two vertices, and its weakest edge.

import { requestJson } from "../shell/api.js";
import { card, element, field, fill, form, suggest } from "../shell/elements.js";
import { faultLine, latestOnly } from "../shell/faults.js";
import { verticesOf } from "./looks.js";
import { pathView } from "../shell/path.js";
import { counted, name, number } from "../shell/words.js";

const SHOWN_EDGES = 60;

export function bottleneckCard({ result, links }, signal) {
  const end = () => element("input", { type: "text", required: true, autocomplete: "off", spellcheck: false });
  const [source, target] = [end(), end()];
  const graph = result.graphs && end();
  const answer = element("div.answer", { role: "status" });
  const fault = faultLine();
  const ask = latestOnly(fault, async () => {
    fill(answer);
    const query = { source: source.value, target: target.value, limit: SHOWN_EDGES };
    if (graph) query.graph = graph.value;
    fill(answer, routeOf(await requestJson(links.bottleneck, { query, signal })));
  });
  return card(
    "Bottleneck",
    element(
      "p.quiet",
      `The route between two vertices whose ${result.options.maximum ? "lightest edge is as heavy" : "heaviest edge is as light"} as it can be.`,
    ),
    form(
      "form.pair",
      ask,
      graph && field("In graph", graph),
      field("From", source),
      field("To", target),
      element("button", "Find the route"),
    ),
    graph && suggest(result.graphs.map((each) => each.graph), graph),
    suggest(verticesOf(result), source, target),
    answer,
    fault,
  );
}

function routeOf({ source, target, connected, weakest, edges, num_edges: total }) {
  if (!connected) return element("p", "No route joins ", name(source), " and ", name(target), ".");
  if (!weakest) return element("p", "Both ends are the same vertex.");
  const steps = edges.map((edge) => ({
    to: edge.target,
    label: number(edge.weight),
    weakest: edge.index === weakest.index,
  }));
  return [
    element(
      "p",
      "The bottleneck is ",
      name(weakest.source),
      " – ",
      name(weakest.target),
      `, of weight ${number(weakest.weight)}. The route has ${counted(total, "edge")}.`,
    ),
    pathView(source, steps),
    total > edges.length && element("p.quiet", `Only its first ${edges.length} are shown.`),
  ];
}
