// A chain of names, with a label on each step and the weakest step marked.

import { element } from "./elements.js";
import { name } from "./words.js";

export function pathView(start, steps) {
  const stop = (text) => element("strong", name(text));
  const step = ({ to, label, weakest }) =>
    element(
      "li",
      element(
        weakest ? "span.step.weakest" : "span.step",
        label,
        weakest && steps.length > 1 && ", weakest",
        " →",
      ),
      " ",
      stop(to),
    );
  return element("ol.path", element("li", stop(start)), steps.map(step));
}
