// The options of a job that reads the same file again.

import { optionsOf } from "../shell/openapi.js";

const text = (value) => String(value ?? "");

/** `after`, less what it only carries over from `before` and the change has made stale. */
export function withoutStale(kind, before, after) {
  const isKept = (option) => text(before[option]) === text(after[option]);
  const changed = optionsOf(kind).filter(({ name }) => text(before[name]) && !isKept(name));
  const stale = changed.flatMap(({ schema }) => schema["x-dependents"] ?? []).filter(isKept);
  if (after.voter === "none" && isKept("repeats")) stale.push("repeats"); // also where the voter was detected
  return Object.fromEntries(Object.entries(after).filter(([option]) => !stale.includes(option)));
}
