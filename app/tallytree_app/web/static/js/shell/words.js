// Users' names, the service's messages and numbers, as they are shown.

import { element } from "./elements.js";

const CONTROLS = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
const LETTER = "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc]";
const RIGHT_TO_LEFT = new RegExp(`(${LETTER}(?: ?${LETTER})*)`);

/** Characters that would hide or reorder text are spelled out. */
export const visible = (text) =>
  text.replace(CONTROLS, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** A name that reads from right to left must not carry its neighbours along. */
export const name = (text) => element("bdi", visible(text));

export const joined = (parts, between) => parts.map((part, at) => [at > 0 && between, part]);

/** Running text that has names somewhere in it. */
export const prose = (text) =>
  visible(text)
    .split(RIGHT_TO_LEFT)
    .map((part, at) => (at % 2 ? name(part) : part));

export const spelled = (word) => word.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/** One of the service's messages, with a capital and a full stop. */
export const sentence = (text) =>
  prose(text.replace(/^[a-z](?![a-z]*[_=])/, (first) => first.toUpperCase()).replace(/[^.?]$/, "$&."));

/** A problem's detail without its remedy, which calls the options by names that the page does not use. */
export const causeOf = ({ detail, remedy }) => sentence(remedy ? detail.slice(0, -`; ${remedy}`.length) : detail);

/** Whole numbers are exact. Others keep two decimals, or six digits if that shows more. */
export function number(value) {
  if (value !== 0 && Math.abs(Number(value)) < 1e-6)
    return value.toLocaleString("en", { notation: "scientific" });
  return value.toLocaleString(
    "en",
    Math.abs(Number(value)) < 1e4 ? { maximumSignificantDigits: 6 } : { maximumFractionDigits: 2 },
  );
}

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const names = (all, most, total = all.length) => [
  joined(all.slice(0, most).map(name), ", "),
  total > Math.min(most, all.length) && ` and ${number(total - Math.min(most, all.length))} more`,
];

const STATES = { queued: "Waiting for a worker", running: "Running" };
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const titleOf = (job) => visible(job.filename ?? "Pasted text");
export const quotedTitle = (job) => `“${titleOf(job)}”`;

/** What tells one job of a file from another: how it came out, and when it was made. */
export const aboutJob = ({ kind, id, upload, status, outcome, created, expires }) => [
  element(
    "div.outcome",
    status === "failed"
      ? element("span.fault", "Refused: ", sentence(outcome ?? ""))
      : prose(outcome ?? STATES[status] ?? ""),
  ),
  element(
    "small",
    upload !== id && `${kind.repeated} `,
    created && when(created),
    expires && ` · kept until ${when(expires)}`,
  ),
];
