// The buttons that answer an assumption or a refusal. Each says in plain words what it makes of the file.

import { button } from "./elements.js";
import { optionField } from "./option-fields.js";
import { joined, name, names } from "./words.js";

const MOST_NAMED = 6;
const SCRIPTS = {
  "windows-1252": "Western European",
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp1257: "Baltic",
  cp1258: "Vietnamese",
  cp932: "Japanese",
  cp936: "Simplified Chinese",
  cp949: "Korean",
  cp950: "Traditional Chinese",
};

const quoted = (text) => ["“", name(text), "”"];
const allQuoted = (texts) => joined(texts.map(quoted), ", ");
const without = (items, others) => items.filter((item) => !others.map(String).includes(String(item)));
const lines = (numbers) => [numbers.length > 1 ? "lines " : "line ", names(numbers.map(String), MOST_NAMED)];

/** Words for an option that names one column, or none. */
const oneColumn = (does, otherwise) => (column) => (column === "none" ? otherwise : [quoted(column), does]);

function columnList(columns, before = []) {
  const [added, removed] = [without(columns, before), without(before, columns)];
  if (added.length > 0 && !removed.length)
    return [before.length ? "Also use " : "Use ", names(added, MOST_NAMED)];
  if (removed.length > 0 && !added.length) return ["Leave out ", names(removed, MOST_NAMED)];
  return ["Use the order ", names(columns, MOST_NAMED)];
}

/** Each takes the option's new value, and its value in the plan. */
const WORDS = {
  count: oneColumn(" counts voters", "Each row is one voter"),
  voter: oneColumn(" identifies the voter", "No column identifies the voter"),
  question_column: oneColumn(" names the question", "All rows answer one question"),
  source: oneColumn(" is one end"),
  target: oneColumn(" is the other end"),
  weight: oneColumn(" is the weight", "Every edge weighs 1"),
  label: oneColumn(" holds the names", "Number the rows"),
  columns: columnList,
  coordinates: columnList,
  header: (value) => (value === "true" ? "The first row names the columns" : "The first row holds data"),
  header_line: (line) => `Line ${line} names the columns`,
  comment: (mark) => (mark === "none" ? "No line is a comment" : `Lines that start with ${mark} are comments`),
  encoding: (code) => (Object.hasOwn(SCRIPTS, code) ? `${SCRIPTS[code]} (${code})` : name(code)),
  skip_lines(numbers, before = []) {
    const [added, removed] = [without(numbers, [...before, "none"]), without(before, [...numbers, "none"])];
    if (added.length > 0) return ["Leave out ", lines(added)];
    return removed.length > 0 ? ["Keep ", lines(removed)] : "Keep every line";
  },
  no_mark(texts, before = []) {
    const [added, removed] = [without(texts, [...before, ""]), without(before, [...texts, ""])];
    if (added.length > 0) return [allQuoted(added), " means no mark"];
    return removed.length > 0 ? ["Count ", allQuoted(removed)] : "Count every text";
  },
};

function wordsFor(kind, option, value, before) {
  if (Object.hasOwn(WORDS, option)) return WORDS[option](value, before);
  const { choices = {} } = optionField(kind, option) ?? {};
  return Object.hasOwn(choices, value) ? choices[value] : names([value].flat(), MOST_NAMED);
}

export function answerButton(kind, option, value, reading, reread) {
  // The plan's own value is an answer only to a refusal, and is then no change from the plan.
  const planned = reading?.plan?.[option];
  const before = String(planned) === String(value) ? undefined : planned;
  return button("button", wordsFor(kind, option, value, before), () => reread({ [option]: value }));
}

/** The option's values in an assumption's other readings. */
export function otherValues({ option, value, choices, other }, { plan }) {
  if (Array.isArray(value)) return other && String(other) !== String(value) ? [other] : [];
  // An edge has no direction, so its other end gives the same reading.
  return without(choices, option === "source" ? [value, plan.target] : [value]);
}
