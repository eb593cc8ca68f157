// The options of a job that reads the same file again.

const COLUMNS = [
  ...["columns", "count", "voter", "label", "lower_is_better"],
  ...["source", "target", "weight", "required", "coordinates"],
];

const CONTEST_READING = ["columns", "layout", "best", "marks", "separator", "lower_is_better"];
const CONTEST_RULES = [
  ...["title", "method", "seats", "exclude", "tie_break", "resamples", "seed"],
  ...["default_option", "quorum", "supermajority"],
];

/** For each option, those that were chosen under its value, and mean nothing under another. */
const DEPENDENTS = {
  layout: [...COLUMNS, "format", "metric", "separator"],
  header: [...COLUMNS, "header_line"],
  header_line: COLUMNS,
  sheet: [...COLUMNS, "layout", "header", "header_line", "skip_lines"],
  question: [...CONTEST_READING, ...CONTEST_RULES],
  question_column: ["question"],
};

const text = (value) => String(value ?? "");

/** `after`, less what it only carries over from `before` and the change has made stale. */
export function withoutStale(before, after) {
  const isKept = (option) => text(before[option]) === text(after[option]);
  const changed = Object.keys(DEPENDENTS).filter((option) => text(before[option]) && !isKept(option));
  const stale = changed.flatMap((option) => DEPENDENTS[option]).filter(isKept);
  if (after.voter === "none" && isKept("repeats")) stale.push("repeats");
  return Object.fromEntries(Object.entries(after).filter(([option]) => !stale.includes(option)));
}
