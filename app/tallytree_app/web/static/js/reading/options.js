// Where each option goes in the forms, and its hint there. An option that is not named here is offered too.
// A group with a title is folded away until it is used. `when` hides a field, and leaves it out, while it has no use.
// One that `isKept` is sent even then, so that it is still there when it is of use again.

import { verticesOf } from "../trees/looks.js";

const MOST_SUGGESTED = 200;
const columnsOf = (result) => result?.reading?.columns.slice(0, MOST_SUGGESTED).map((column) => column.name) ?? [];

const FILE_FIELDS = {
  header: {},
  header_line: { hint: "Lines above it are left out." },
  skip_lines: { hint: "By number, from 1. Write none to keep all." },
  comment: {},
  delimiter: {},
  decimal: {},
  sheet: {},
  encoding: { hint: "Such as cp1252." },
  format: {},
  strict: {},
};

/** Without a result, names are typed. */
export function electionLayout(result) {
  const candidates = result?.omitted?.ranking ? undefined : result?.ranking?.flat();
  const countsAll = (values) => Boolean(result ? result.options.all_questions : values.all_questions);
  const suggestions = columnsOf(result);
  const areBattles = result?.reading?.layout === "battles";
  const debian = (values) => Boolean(values.default_option);
  // The constitution measures strength in its own way.
  const followDebian = (controls) => {
    const [from, to] = controls.default_option.value
      ? ["winning_votes", "winning_then_losing"]
      : ["winning_then_losing", "winning_votes"];
    if (controls.strength.value === from) controls.strength.value = to;
  };
  return [
    {
      fields: {
        method: {},
        seats: { placeholder: "One winner" },
        strength: { isKept: true },
        unranked: { when: () => result?.num_voters !== null && !areBattles },
        rrf_k: {},
        tie_break: {},
        resamples: { placeholder: "None", hint: "Shows how sure each place is. 1,000 is usual." },
        seed: {
          when: (values) => values.tie_break === "random_ballot" || Boolean(values.resamples),
          hint: "The same seed gives the same draw. To break ties, announce it before the ballots are known.",
        },
        exclude: { names: candidates },
        title: {},
        all_questions: { when: () => !result, isKept: true },
        per_question: {
          when: (values) => countsAll(values) && !result?.question,
          hint: "Such as Board:seats=2. Opening a question and changing its rules adds them here.",
        },
      },
    },
    {
      title: "Debian’s procedure",
      fields: {
        default_option: {
          names: candidates,
          onchange: followDebian,
          hint: "An option that does not beat it is dropped.",
        },
        quorum: { when: debian },
        supermajority: { names: candidates, ratio: "3:1", when: debian },
      },
    },
    {
      title: "Large elections",
      when: () => !result || result.num_candidates > 500,
      fields: {
        analysis: {},
        matrices: {},
      },
    },
    {
      title: "Columns and voters",
      fields: {
        question: { when: (values) => !countsAll(values), hint: "Where a form has several." },
        question_column: { suggestions },
        columns: { suggestions, hint: "Places go best first." },
        label: { suggestions, hint: "Where each column is a judge’s ballot." },
        count: { suggestions, hint: "With none, each row is one voter." },
        voter: { suggestions, hint: "Its cells never reach the result." },
        repeats: {},
      },
    },
    {
      title: "Marks",
      fields: {
        best: {},
        lower_is_better: { suggestions, hint: "Such as a time or a cost, in a table of scores." },
        marks: { hint: "Add them best first." },
        no_mark: { hint: "Such as “Don’t know”." },
        separator: {},
      },
    },
    {
      title: "Overvotes and skipped ranks",
      fields: {
        overvote: { hint: "Several candidates in one rank. Once this is set, equal ranks are overvotes." },
        max_skipped_ranks: { placeholder: "No limit", hint: "More than this end the ballot." },
      },
    },
    { title: "Reading the file", fields: { layout: {}, ...FILE_FIELDS } },
  ];
}

export function treeLayout(result) {
  const suggestions = columnsOf(result);
  const column = (hint) => ({ hint, suggestions });
  return [
    {
      fields: {
        maximum: {},
        sites: {
          suggestions: result?.edges && verticesOf(result).slice(0, MOST_SUGGESTED),
          hint: "Only these are joined, and others used where they help. Write points for a map’s points.",
        },
      },
    },
    {
      title: "Columns of edges",
      fields: {
        source: column(),
        target: column(),
        weight: column("With none, every edge weighs 1."),
        required: column(),
        graph_column: column("Each graph gets its own tree."),
        ignore_case: {},
      },
    },
    {
      title: "Points",
      fields: {
        metric: {},
        min_samples: {
          hint: "For clusters that leave noise out. Start with the smallest cluster’s size.",
        },
        missing: { when: (values) => values.metric === "hamming" },
        label: column(),
        coordinates: column("Latitude first."),
      },
    },
    {
      title: "Reading the file",
      fields: { layer: { hint: "Add two to read roads and sites as one map." }, layout: {}, ...FILE_FIELDS },
    },
  ];
}
