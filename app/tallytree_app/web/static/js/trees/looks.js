// How the tree's picture looks: its weights, the column that colours it, and a vertex to find.

import { LEFT_OUT } from "../reading/roles.js";
import { element, field, form, suggest } from "../shell/elements.js";
import { visible } from "../shell/words.js";

const MOST_COLUMNS = 200;

export const verticesOf = ({ edges, sites }) =>
  [...new Set(sites?.names ?? edges.flatMap((edge) => [edge.source, edge.target]))].sort();

/** `onFind` hears the name to find, or an empty one. A shared result has no `reading`, and so no columns. */
export function lookControls(result, settings, { onchange, onFind }) {
  const others = (result.reading?.columns ?? []).filter(({ role }) => role === LEFT_OUT).slice(0, MOST_COLUMNS);
  const option = ({ name }) => element("option", { value: name, selected: name === settings.colour_by }, visible(name));
  const colour = element("select", { onchange }, element("option", { value: "" }, result.sites ? "Nothing" : "Cluster"), others.map(option));
  const weights = element("input", { type: "checkbox", checked: settings.with_weights === "true", onchange });
  const wanted = element("input", { type: "text", autocomplete: "off", spellcheck: false });
  const find = () => onFind(wanted.value);
  wanted.oninput = () => wanted.value || find();
  const node = form(
    "form.looks",
    find,
    field("Find a name", wanted, null, element("div.entry", wanted, element("button", "Find"))),
    !result.graphs && suggest(verticesOf(result), wanted),
    others.length > 0 && field("Colour by", colour),
    element("label.check", weights, "Show the weights"),
  );
  return {
    node,
    read: () => ({ ...(weights.checked && { with_weights: true }), ...(colour.value && { colour_by: colour.value }) }),
  };
}
