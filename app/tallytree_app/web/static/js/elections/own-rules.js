// The rules that hold for one contest of a meeting alone. The job keeps them in its `per_question`.

import { optionsOf } from "../shell/openapi.js";

// They are the whole meeting's, in whichever contest they are set.
const OF_THE_MEETING = ["title", "filename", "backend", "all_questions", "per_question"];

const text = (value) => JSON.stringify([value ?? []].flat().map(String));

/** No value means the option's default, whatever the other contests have. But to `no_mark` it is a text. */
function written(question, option, value) {
  const items = [value ?? []].flat();
  return (items.length > 0 || option === "no_mark" ? items : [""]).map((item) => `${question}:${option}=${item}`);
}

/** A meeting's options, once those of one contest have gone from `before` to `after`. */
export function withContestChanged(given, question, before, after) {
  const changed = Object.keys({ ...before, ...after }).filter(
    (option) => ![...OF_THE_MEETING, "question"].includes(option) && text(before[option]) !== text(after[option]),
  );
  const optionOf = (setting) =>
    setting.startsWith(`${question}:`) && setting.slice(question.length + 1).match(/^\s*([a-z_]+)=/)?.[1];
  const settings = given.per_question ?? [];
  const own = settings.filter(optionOf);
  const followsTheOthers = (option) =>
    text(after[option]) === text(given[option]) && own.map(optionOf).includes(option);
  // This contest's go last, since an earlier one may name it by a part of its question.
  const perQuestion = [
    ...settings.filter((setting) => !optionOf(setting)),
    ...own.filter((setting) => !changed.includes(optionOf(setting))),
    ...changed.flatMap((option) => (followsTheOthers(option) ? [] : written(question, option, after[option]))),
  ];
  return { ...given, title: after.title, per_question: perQuestion };
}

/** The options that count all contests of a job's file. Only how its rows are read is passed on to the others. */
export function meetingAround(kind, { options, result }) {
  const schemas = Object.fromEntries(optionsOf(kind).map(({ name, schema }) => [name, schema]));
  const ofTheQuestion = ["question", ...schemas.question["x-dependents"]];
  const isShared = (option) =>
    OF_THE_MEETING.includes(option) || (schemas[option]?.["x-reading"] && !ofTheQuestion.includes(option));
  const shared = Object.fromEntries(Object.entries(options).filter(([option]) => isShared(option)));
  // That all other texts are marks, which the empty text says, holds for this question alone.
  shared.no_mark = shared.no_mark?.filter(Boolean);
  return withContestChanged({ ...shared, all_questions: true }, result.question, shared, options);
}
