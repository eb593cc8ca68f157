// The service's messages name options as the API does. This puts the words of the page's controls in their place.
// The report does the same in option_words.py.

import { parametersOf } from "../shell/openapi.js";

const WORD = /"(?:[^"\\]|\\.)*"|\b([a-z_]+)(?:=(\w+))?\b/g;
let shownKind = null;

/** The kind of job whose words are used where none is named. */
export const speakOf = (kind) => (shownKind = kind);

export const spelled = (word) => word.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

export function inWords(message, kind = shownKind) {
  const schemas = new Map(parametersOf(kind).map(({ name, schema }) => [name, schema]));
  let labels = new Map();
  return message.replace(WORD, (found, word, value, at) => {
    const follows = (...words) => words.some((each) => message.endsWith(`${each} `, at));
    if (schemas.has(word) && (follows("set", "option") || value || word.includes("_"))) {
      const { title = spelled(word), "x-labels": own = {} } = schemas.get(word);
      labels = new Map(Object.entries(own));
      return value ? `“${title}: ${labels.get(value) ?? spelled(value)}”` : `“${title}”`;
    }
    return labels.has(word) && (follows(" to", " or") || word.includes("_")) ? `“${labels.get(word)}”` : found;
  });
}
