// Options in the words of the page's controls.

import { parametersOf } from "../shell/openapi.js";

// Users' text in quotes, or one of the API's names that is no word: `tie_break` or `unranked=last`.
const NAME = /"(?:[^"\\]|\\.)*"|\b([a-z_]+(?==)|[a-z]+_[a-z_]+)(?:=(\w+))?/g;
let shownKind = null;

/** The kind of job whose words are used where none is named. */
export const speakOf = (kind) => (shownKind = kind);

export const spelled = (word) => word.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/** The message with the label of its control in place of each such name. */
export function inWords(message, kind = shownKind) {
  return message.replace(NAME, (found, option, value) => {
    const schema = parametersOf(kind).find(({ name }) => name === option)?.schema;
    if (!schema) return found;
    const title = schema.title ?? spelled(option);
    return value ? `“${title}: ${schema["x-labels"]?.[value] ?? spelled(value)}”` : `“${title}”`;
  });
}
