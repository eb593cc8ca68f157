// Where each option goes in the forms, and its words there. An option that is not named here is offered too.
// A group with a title is folded away until it is used. `when` hides a field, and leaves it out, while it has no use.

function columnsOf(result) {
  const { columns = [], columns_used: used = [], columns_left_out: leftOut = [] } = result?.reading ?? {};
  return columns.length > 0 ? columns.map((column) => column.name) : [...used, ...leftOut];
}

const FILE_FIELDS = {
  header: { label: "The first row" },
  header_line: { hint: "Lines above it are left out." },
  skip_lines: { hint: "By number, from 1. Write none to keep all." },
  comment: {},
  delimiter: { label: "Cells are split at" },
  decimal: { label: "Decimal mark" },
  sheet: { label: "Sheet" },
  encoding: { label: "Text encoding", hint: "Such as cp1252." },
  format: { label: "File format" },
  strict: {},
};

/** Without a result, names are typed. */
export function electionLayout(result) {
  const candidates = result?.ranking.flat();
  const suggestions = columnsOf(result);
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
        method: { label: "Method" },
        seats: { label: "Seats", placeholder: "One winner" },
        strength: { label: "Strength of a win" },
        unranked: { label: "Unranked candidates", when: () => result?.num_voters !== null },
        tie_break: { label: "Ties" },
        seed: {
          label: "Seed",
          required: true,
          when: (values) => values.tie_break === "random_ballot",
          hint: "Announce it before the ballots are known. The same seed gives the same draw.",
        },
        exclude: { label: "Exclude", names: candidates },
      },
    },
    {
      title: "Debian’s procedure",
      fields: {
        default_option: {
          label: "Default option",
          names: candidates,
          onchange: followDebian,
          hint: "An option that does not beat it is dropped.",
        },
        quorum: { label: "Quorum", when: debian },
        supermajority: { label: "Supermajority", names: candidates, ratio: "3:1", when: debian },
      },
    },
    {
      title: "Large elections",
      when: () => !result || result.num_candidates > 500,
      fields: {
        analysis: { label: "Try the other rules at any size" },
        matrices: { label: "Keep the matrices at any size" },
      },
    },
    {
      title: "Columns and voters",
      fields: {
        question: { label: "Question", hint: "Where a form has several." },
        question_column: { suggestions },
        columns: { label: "Columns of the ballot", suggestions, hint: "Places go best first." },
        label: { suggestions, hint: "Where each column is a judge’s ballot." },
        count: { label: "Column of voter counts", suggestions, hint: "With none, each row is one voter." },
        voter: { suggestions, hint: "Its cells never reach the result." },
        repeats: {},
      },
    },
    {
      title: "Marks",
      fields: {
        best: { label: "The numbers are" },
        marks: { hint: "Add them best first." },
        no_mark: { hint: "Such as “Don’t know”." },
        separator: {},
      },
    },
    { title: "Reading the file", fields: { layout: { label: "The table has" }, ...FILE_FIELDS } },
  ];
}

export function treeLayout(result) {
  const suggestions = columnsOf(result);
  const column = (label, hint) => ({ label, hint, suggestions });
  return [
    { fields: { maximum: { label: "Maximum tree: keep the heaviest edges" } } },
    {
      title: "Columns of edges",
      fields: {
        source: column("Column of one end"),
        target: column("Column of the other end"),
        weight: column("Column of weights", "With none, every edge weighs 1."),
        required: column("Column of edges already built"),
      },
    },
    {
      title: "Points",
      fields: {
        metric: { label: "Distance" },
        min_samples: {
          label: "Neighbours that measure density",
          hint: "For clusters that leave noise out. Start with the smallest cluster’s size.",
        },
        missing: { label: "More marks for a missing call", when: (values) => values.metric === "hamming" },
        label: column("Column of names"),
        coordinates: column("Columns of coordinates", "Latitude first."),
      },
    },
    { title: "Reading the file", fields: { layout: { label: "The table has" }, ...FILE_FIELDS } },
  ];
}
