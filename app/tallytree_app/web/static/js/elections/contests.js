// The bar that moves between the questions of one file.

import { addressOf, readAddress } from "../shell/address.js";
import { button, element } from "../shell/elements.js";
import { meetingAround } from "./own-rules.js";
import { counted, name, sentence } from "../shell/words.js";

// Of more than these, the overview has a list to search.
const MOST_BUTTONS = 20;

/** Of one contest of a meeting or, with no question, of its overview. */
export const addressOfContest = (kind, job, question) =>
  addressOf({ kind, id: job.id, secret: readAddress().secret, settings: question ? { question } : {} });

export const fileWarnings = ({ warnings }) =>
  warnings.length > 0 &&
  element(
    "div.warnings",
    element("strong", "About the whole file"),
    element(
      "ul",
      warnings.map((warning) => element("li", sentence(warning))),
    ),
  );

/** A job that counted one contest leads to a new job, which counts them all. */
export function contestsBar(kind, job, rerun) {
  const { meeting, result } = job;
  if (!meeting && !(result.question && result.other_questions?.length)) return null;
  const go = (question) => {
    if (meeting) location.hash = addressOfContest(kind, job, question);
    else rerun(meetingAround(kind, job), question ? { question } : {});
  };
  const choice = (question, words = name(question)) =>
    question === result.question
      ? element("strong.button.primary", { ariaCurrent: "true" }, words)
      : button("button", words, () => go(question));
  const all =
    meeting?.contests.map((contest) => contest.question) ??
    [result.question, ...result.other_questions].sort(new Intl.Collator([], { numeric: true }).compare);
  const shown = all.length > MOST_BUTTONS ? [result.question] : all;
  const others = counted((meeting?.num_contests ?? all.length) - 1, "other question");
  return element(
    "nav.card.contests",
    { ariaLabel: "Questions" },
    element("strong", "Questions in this file"),
    element(
      "div.row",
      choice(undefined, "All questions"),
      shown.map((question) => choice(question)),
    ),
    !meeting && element("small", `Only this one is counted. Choose another button to count the ${others} too.`),
    meeting && fileWarnings(meeting),
  );
}
