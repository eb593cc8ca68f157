// The questions of one form. Each is a job of its own, and this tab remembers the last count of each.

import { request } from "../shell/api.js";
import { withoutStale } from "../reading/changes.js";
import { button, element } from "../shell/elements.js";
import { name } from "../shell/words.js";

/** The bar that moves between them, and the `per_question` that puts their rules into one report. */
export function contestsOf(kind, job, rerun) {
  const { question, other_questions: others = [] } = job.result;
  if (!question || !others.length) return {};
  const place = `tallytree-contests ${job.upload}`;
  const counts = new Map(JSON.parse(sessionStorage.getItem(place)));
  const given = { ...job.options, question };
  counts.set(question, { path: job.links.self, id: job.id, options: given });
  sessionStorage.setItem(place, JSON.stringify([...counts]));

  const go = async (other) => {
    const { path, id, options } = counts.get(other) ?? {};
    const isKept = path && (await request(path).catch(() => false));
    // That all other texts are marks, which the empty text says, holds for this question alone.
    const carried = { ...given, question: other, no_mark: given.no_mark?.filter(Boolean) };
    if (isKept) location.hash = location.hash.replace(job.id, id);
    else rerun(options ?? withoutStale(kind, given, carried));
  };
  const buttons = [question, ...others]
    .sort(new Intl.Collator([], { numeric: true }).compare)
    .map((each) =>
      each === question
        ? element("strong.button.primary", { ariaCurrent: "true" }, name(each))
        : button("button", name(each), () => go(each)),
    );
  const perQuestion = others.flatMap((other) =>
    Object.entries(counts.get(other)?.options ?? {})
      .filter(([option]) => !["question", "filename"].includes(option))
      .flatMap(([option, value]) => [value].flat().map((item) => `${other}:${option}=${item}`)),
  );
  const bar = element(
    "nav.card.contests",
    { ariaLabel: "Questions" },
    element("strong", "Questions in this file"),
    element("div.row", buttons),
    element("small", "Set each one’s seats and method under Rules. “Report of all questions” has them all."),
  );
  return { bar, perQuestion };
}
