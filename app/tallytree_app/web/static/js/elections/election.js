// An election's result: the service's report, with a why for any two candidates.

import { contestsBar } from "./contests.js";
import { element, fill, goTo } from "../shell/elements.js";
import { faultLine, reporting } from "../shell/faults.js";
import { overview } from "./meeting.js";
import { makeCellsAsk } from "./pairwise.js";
import { embedReport } from "./report.js";
import { seatsOffer } from "./seats.js";
import { whyPanel } from "./why.js";
import { counted, prose } from "../shell/words.js";

// A result that an earlier release stored has no `outcome`. Its report, which follows, words it.
export const outcomeOf = ({ outcome, num_contests: contests }) =>
  contests ? counted(contests, "contest") : (outcome ?? "The count is done");

export function electionParts(job, { kind, settings, onSettings, rerun, signal }) {
  if (job.result.contests) return { body: overview(kind, job, { settings, onSettings, signal }), chosen: () => ({}) };
  const bar = contestsBar(kind, job, rerun);
  const contested = job.result.num_candidates > 1;
  const fault = faultLine();
  const waiting = element("p.quiet", "Writing the report…");
  const report = element("article.card.report", element("h2", prose(outcomeOf(job.result))), waiting, fault);
  const loaded = reporting(fault, async () => {
    waiting.hidden = false;
    const root = await embedReport(report, job.links["report.html"], job.about, signal).finally(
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
    above: [bar, seatsOffer(kind, job, rerun)],
    body: report,
    chosen: () => job.about ?? {},
    places: {
      ...(contested && job.result.rounds && { Rounds: jump("steps") }),
      ...(contested && { "Head to head": jump("pairwise") }),
    },
    showReading: jump("reading"),
  };
}
