// A job that counted all questions. Its address shows one contest, or else an overview of them all.

import { requestJson } from "../shell/api.js";
import { addressOfContest, fileWarnings } from "./contests.js";
import { busyUntil, button, element, field, fill, form } from "../shell/elements.js";
import { faultLine, latestOnly } from "../shell/faults.js";
import { downloadsOf } from "../shell/openapi.js";
import { optionField } from "../reading/option-fields.js";
import { withContestChanged } from "./own-rules.js";
import { counted, name, number, prose, sentence } from "../shell/words.js";

const PAGE = 25;

const without = (object, keys) => Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));

/** The job as `resultView` shows it at these settings. A contest is shown like an election. */
export async function electionInView(kind, job, { question }, signal) {
  const meeting = job.result;
  // The page makes the report of all questions only from a job that holds the rules of all.
  if (!meeting.contests) return { ...job, links: without(job.links, ["meeting.html"]) };

  const among = ({ contests }) => contests.find((contest) => contest.question === question);
  const search = () => requestJson(job.links.contests, { query: { search: question, limit: 1 }, signal });
  const contest = question && (among(meeting) ?? among(await search()));
  const whole = { ...job, meeting, title: meeting.title };
  if (!contest) {
    const ofOne = downloadsOf(kind)
      .filter(({ name, parameters }) => parameters.includes("question") && name !== "ranking.csv")
      .map(({ name }) => name);
    const reach = "These hold for every question, except where one has a rule of its own.";
    return { ...whole, links: without(job.links, ofOne), reach };
  }
  const options = { ...without(contest.options, ["question"]), title: meeting.options.title, all_questions: true };
  const reading = contest.reading && { ...contest.reading, repairs: (meeting.reading ?? contest.reading).repairs };
  return {
    ...whole,
    result: { ...contest, options, reading },
    options,
    links: without(job.links, contest.rounds ? [] : ["rounds.csv"]),
    about: { question },
    reach: ["These hold for ", name(question), " alone. The title is that of all questions."],
    changed: (before, after) => withContestChanged(job.options, question, before, after),
  };
}

/** Every contest's outcome, a page at a time. */
export function overview(kind, job, { settings, onSettings, signal }) {
  const { meeting } = job;
  const methods = optionField(kind, "method").choices;
  // Those of the whole file stand above the overview.
  const conventions = (reading) =>
    (reading?.assumptions ?? [])
      .map(({ text }) => text)
      .filter((text) => !meeting.reading?.assumptions.some((each) => each.text === text));
  const row = ({ question, outcome, options: { method, seats }, warnings, reading }) =>
    element(
      "tr",
      element("td", element("a", { href: addressOfContest(kind, job, question) }, name(question))),
      element(
        "td",
        prose(outcome),
        element("br"),
        element(
          "small",
          [methods[method], seats && counted(seats, "seat"), warnings.length && counted(warnings.length, "warning")]
            .filter(Boolean)
            .join(" · "),
        ),
        conventions(reading).map((text) => element("div", element("small", sentence(text)))),
      ),
    );
  const rows = element("tbody");
  const fault = faultLine();
  const state = element("span.quiet", { role: "status" });
  const [previous, next] = ["Previous", "Next"].map((words) => button("button.small", words, null));

  const pageOf = async (search, offset) =>
    search || Math.min(offset + PAGE, meeting.num_contests) > meeting.contests.length
      ? await requestJson(job.links.contests, { query: { search: search || null, offset, limit: PAGE }, signal })
      : { ...meeting, contests: meeting.contests.slice(offset, offset + PAGE) };
  const draw = latestOnly(fault, async (search, offset) => {
    const { contests, num_contests: found } = await busyUntil(rows, pageOf(search, offset));
    fill(rows, contests.map(row));
    const end = offset + contests.length;
    fill(state, contests.length ? `${number(offset + 1)} to ${number(end)} of ${number(found)}` : "None is found.");
    Object.assign(previous, { disabled: offset === 0, onclick: () => turn(search, Math.max(offset - PAGE, 0)) });
    Object.assign(next, { disabled: end >= found, onclick: () => turn(search, end) });
  });
  const turn = (search, offset) => {
    onSettings({ ...(search && { search }), ...(offset && { offset }) });
    draw(search, offset);
  };

  const wanted = element("input", { type: "text", value: settings.search ?? "", autocomplete: "off" });
  draw(wanted.value, Math.max(parseInt(settings.offset) || 0, 0));
  const isLong = meeting.num_contests > PAGE;
  const entry = element("div.entry", wanted, element("button", "Find"));
  const repairs = meeting.reading?.repairs ?? [];
  const head = ["Question", "Result"].map((words) => element("th", { scope: "col" }, words));
  return element(
    "section.card.meeting",
    element("h2", counted(meeting.num_contests, "contest")),
    fileWarnings(meeting),
    repairs.map(({ what, count }) => element("p.quiet", "Repaired: ", prose(what), `: ${number(count)}`)),
    isLong && form("form", () => turn(wanted.value.trim(), 0), field("Find a question", wanted, null, entry)),
    element("table", element("thead", element("tr", head)), rows),
    isLong && element("div.row", previous, next, state),
    fault,
  );
}
