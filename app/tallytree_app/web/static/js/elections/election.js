// An election's result: the service's report, with a why for any two candidates.

import { contestsOf } from "./contests.js";
import { element, fill, goTo } from "../shell/elements.js";
import { faultLine, reporting } from "../shell/faults.js";
import { makeCellsAsk } from "./pairwise.js";
import { embedReport } from "./report.js";
import { whyPanel } from "./why.js";
import { prose } from "../shell/words.js";

// A result that an earlier release stored has no `outcome`. Its report, which follows, words it.
export const outcomeOf = ({ outcome }) => outcome ?? "The count is done";

export function electionParts(job, { kind, rerun, signal }) {
  const { bar, perQuestion } = contestsOf(kind, job, rerun);
  const contested = job.result.num_candidates > 1;
  const fault = faultLine();
  const waiting = element("p.quiet", "Writing the report…");
  const report = element("article.card.report", element("h2", prose(outcomeOf(job.result))), waiting, fault);
  const loaded = reporting(fault, async () => {
    waiting.hidden = false;
    const root = await embedReport(report, job.links["report.html"], signal).finally(
      () => (waiting.hidden = true),
    );
    fill(report);
    if (!contested) return;
    const why = whyPanel(job, (a, b) => mark(a, b), signal);
    const mark = makeCellsAsk(root.querySelector("table.pairwise"), why.ask);
    report.append(why.node);
    root.getElementById("pairwise").append(element("slot"));
  });
  const jump = (id) => async () => {
    await loaded;
    goTo(report.shadowRoot?.getElementById(id) ?? report);
  };
  return {
    above: bar,
    body: report,
    chosen: () => ({ per_question: perQuestion }),
    places: contested ? { "Head to head": jump("pairwise") } : {},
    showReading: jump("reading"),
  };
}
