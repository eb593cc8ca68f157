// A table's headers and example rows, with each column's role above it.

import { element, fill, form } from "../shell/elements.js";
import { faultLine } from "../shell/faults.js";
import { optionForm } from "./option-form.js";
import { inLayout, LEFT_OUT, Roles, roleInWords } from "./roles.js";
import { name, prose, visible } from "../shell/words.js";

// As many as a person would look through.
const MOST_SHOWN = 200;

/** Other formats have attributes for columns, with no header, no rows to show and no roles to give. */
export const isTable = (reading) =>
  reading?.columns.length > 0 &&
  ("header" in reading.plan || reading.examples.length > 0 || Object.keys(reading.roles).length > 0);

const titleOf = (column) => column.header || `Column ${column.name.replace("#", "")}`;

/**
 * `reread` takes the options to change. A refusal also has `fields` for the table's layout and lines,
 * which start from the options that were `given`.
 */
export function columnsForm(reading, reread, { fields = [], given = {} } = {}) {
  let roles = new Roles(reading);
  const fault = faultLine();
  const sheet = element("div");
  const apply = element("div.row", { hidden: !fields.length }, element("button.primary", "Read it this way"));
  const before = { ...given, layout: reading.layout };
  const frame = optionForm([{ fields }], before);
  const { layout } = frame.controls;
  const onChange = () => {
    // Where no layout was found, the roles are those of the first.
    if (layout && !layout.value) layout.value = reading.layout ?? layout.options[1].value;
    apply.hidden = !fields.length && !roles.changed;
    fill(fault);
  };
  layout?.addEventListener("change", () => {
    const ofEach = fields.find((field) => field.name === "layout").roles;
    roles = new Roles(inLayout(reading, layout.value, ofEach[layout.value]));
    fill(sheet, columnsTable(reading, roles, onChange));
  });
  const submit = () => {
    if (roles.missing) return fill(fault, `Give the role “${roleInWords(roles.missing)}” to a column.`);
    const now = frame.read();
    const edited = fields.filter(({ name }) => String(now[name] ?? "") !== String(before[name] ?? ""));
    const typed = Object.fromEntries(edited.map(({ name }) => [name, now[name]]));
    return reread({ ...(roles.changed && roles.options()), ...typed });
  };
  fill(sheet, columnsTable(reading, roles, onChange));
  return form("form", submit, fields.length > 0 && frame.node, sheet, apply, fault);
}

function columnsTable(reading, roles, onChange) {
  const { examples, example_columns: shown } = reading;
  const columns = reading.columns.slice(0, MOST_SHOWN);
  const controls = columns.map((column) =>
    roleControl(column, roles, () => {
      for (const control of controls) control.update();
      onChange();
    }),
  );
  const head = [
    element(
      "tr.roles",
      controls.map((control) => control.node),
    ),
    headerRow(columns.map(titleOf)),
  ];
  // Where a column is a ballot, an example runs down the file, and so has a table of its own.
  const byColumn = "ballot" in reading.roles;
  const places = columns.map((column) => shown.indexOf(column.name));
  const tables = [
    table("The file’s columns", head, byColumn ? [] : examples, (cells) => places.map((at) => cells[at])),
    byColumn &&
      examples.length > 0 && [
        element("p.quiet", "Each column of the file is a ballot. Some of them, turned on their side:"),
        table("Example ballots", headerRow(shown), examples, (cells) => cells),
      ],
  ];
  const hatched = !byColumn && examples.length > 0 && places.includes(-1);
  const notes = [
    reading.columns.length > columns.length && `These are the first ${columns.length} columns. `,
    hatched && "Hatched cells are not shown. ",
    hatched && "voter" in reading.roles && "Any that may be about the voter stay secret.",
  ].filter(Boolean);
  return [tables, notes.length > 0 && element("small", notes)];
}

/** A choice of role or, in a layout that has none to give, its word. */
function roleControl(column, roles, onChange) {
  if (!roles.all.length) return { node: element("td.quiet", roleInWords(roles.of(column.name))) };
  const options = [...roles.all, LEFT_OUT].map((role) => element("option", { value: role }));
  const select = element("select", { ariaLabel: `Role of ${visible(titleOf(column))}` }, options);
  const update = () => {
    const [role, position] = [roles.of(column.name), roles.position(column.name)];
    for (const option of options) {
      option.text = roleInWords(option.value) + (position && option.value === role ? ` ${position}` : "");
    }
    select.value = role;
    select.classList.toggle("used", role !== LEFT_OUT);
  };
  select.onchange = () => {
    roles.give(column.name, select.value);
    onChange();
  };
  update();
  return { node: element("td", select), update };
}

function headerRow(titles) {
  return element(
    "tr",
    titles.map((title) => element("th", { scope: "col" }, name(title))),
  );
}

/** `arrange` puts an example's cells under the table's columns. Those that the service withheld are undefined. */
function table(title, head, examples, arrange) {
  const cell = (text) =>
    text === undefined
      ? element("td.withheld", element("span.unseen", "not shown"))
      : element("td", name(text));
  const bodies = examples.map(({ cells, meaning }) => {
    const row = arrange(cells).map(cell);
    const said = element("td", { colSpan: row.length }, element("span", { title: meaning }, prose(meaning)));
    return element("tbody", element("tr", row), meaning && element("tr.meaning", said));
  });
  const region = { tabIndex: 0, role: "region", ariaLabel: title };
  return element("div.sheet", region, element("table", element("thead", head), bodies));
}
