// The fields of a form. The service says what options there are, and their types, values and bounds.
// options.js only arranges them. A field's `type` is a control of option-form.js.

import { optionsOf } from "../shell/openapi.js";
import { spelled } from "../shell/words.js";

// The page sets the first two itself. The others do not change a result.
const NOT_OFFERED = ["filename", "from_job", "backend", "algorithm"];

/** Each value with its words, where the schema allows only certain values. */
function choicesOf(schema, labels = {}) {
  if (schema.type === "boolean") return { true: "Yes", false: "No", ...labels };
  const values = schema.enum ?? (schema.const && [schema.const]);
  return values && Object.fromEntries(values.map((value) => [value, labels[value] ?? spelled(`${value}`)]));
}

function controlOf(schema) {
  if (schema.type === "array") return { type: "list", names: schema.items.enum };
  if (schema.default === false) return { type: "check" };
  const choices = choicesOf(schema, schema["x-labels"]);
  if (choices) {
    const unset = schema["x-reading"] ? "Detect" : "Default";
    return { type: "select", choices: "default" in schema ? choices : { "": unset, ...choices } };
  }
  if (!["integer", "number"].includes(schema.type)) return { type: "text" };
  return { type: "number", min: schema.minimum, step: schema.type === "integer" ? 1 : "any" };
}

/** `placed` is what options.js says of the option, if anything. */
function fieldOf({ name, schema }, placed = { hint: schema.description }) {
  const fitsMethod = (method) => schema["x-methods"]?.includes(method) ?? true;
  return {
    name,
    label: schema.title ?? spelled(name),
    default: schema.default,
    roles: schema["x-roles"],
    ...controlOf(schema),
    ...placed,
    fitsMethod,
    when: (values) => (!values.method || fitsMethod(values.method)) && (placed.when?.(values) ?? true),
  };
}

/** One option's field, or undefined if the service has no such option. */
export const optionField = (kind, option) =>
  optionGroups(kind)
    .flatMap((group) => group.fields)
    .find((field) => field.name === option);

/**
 * The groups of fields for a kind of job, before it has run or for its `result`.
 * An option that options.js does not place goes in the last group if it is about reading the file, else in the first.
 */
export function optionGroups(kind, result) {
  // A rule that the file names is what holds when none is sent.
  const own = result?.reading?.rules ?? {};
  const options = optionsOf(kind)
    .filter(({ name }) => !NOT_OFFERED.includes(name))
    .map(({ name, schema }) => ({ name, schema: name in own ? { ...schema, default: own[name] } : schema }));
  const layout = kind.layout(result);
  const groups = layout.map((group) => ({
    ...group,
    fields: Object.entries(group.fields).flatMap(([name, placed]) =>
      options.filter((option) => option.name === name).map((option) => fieldOf(option, placed)),
    ),
  }));
  for (const option of options) {
    if (!layout.some((group) => option.name in group.fields))
      groups.at(option.schema["x-reading"] ? -1 : 0).fields.push(fieldOf(option));
  }
  return groups;
}
