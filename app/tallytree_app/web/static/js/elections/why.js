// Why one candidate beats another: the sentence, and the strongest path each way.

import { requestJson } from "../shell/api.js";
import { busyUntil, element, field, fill, form } from "../shell/elements.js";
import { faultLine, latestOnly } from "../shell/faults.js";
import { nameSelect } from "../reading/option-form.js";
import { pathView } from "../shell/path.js";
import { name, number, prose } from "../shell/words.js";

export function whyPanel(job, onAnswer, signal) {
  const candidates = job.result.ranking.flat();
  // A very large election's result lists only the top, so there any name can be typed.
  const control = () =>
    job.result.omitted?.ranking
      ? element("input", { type: "text", autocomplete: "off", spellcheck: false, required: true })
      : nameSelect(candidates);
  const [first, second] = [control(), control()];
  [first.value, second.value] = candidates;
  const answer = element("div.answer", { role: "status" });
  const fault = faultLine();

  const ask = latestOnly(fault, async (a, b) => {
    [first.value, second.value] = [a, b];
    node.classList.add("asked"); // from now on it stays in sight beside the table
    try {
      const why = await busyUntil(answer, requestJson(job.links.why, { query: { ...job.about, a, b }, signal }));
      fill(
        answer,
        element("p", prose(why.sentence)),
        (why.path || why.path_back) && element("dl", pathRow(a, b, why.path), pathRow(b, a, why.path_back)),
      );
      onAnswer(a, b);
    } catch (problem) {
      fill(answer);
      throw problem;
    }
  });

  const pair = form(
    "form.pair",
    () => ask(first.value, second.value),
    field("Compare", first),
    field("With", second),
    element("button", "Why?"),
  );
  const node = element("section.why", { ariaLabel: "Why" }, pair, answer, fault);
  return { node, ask };
}

function pathRow(from, to, path) {
  const steps = path?.links.map((link) => ({
    to: link.loser,
    label: `${number(link.votes)}–${number(link.against)}`,
    weakest: link.winner === path.weakest.winner,
  }));
  return [
    element("dt", "Strongest path from ", name(from), " to ", name(to)),
    element("dd", path ? pathView(from, steps) : "There is none."),
  ];
}
