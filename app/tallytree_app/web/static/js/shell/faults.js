// Shows a failed call beside the control that made it.

import { Problem } from "./api.js";
import { button, element, fill } from "./elements.js";
import { checkViews } from "./held.js";
import { causeOf } from "./words.js";

export const faultLine = () => element("p.fault", { role: "alert" });

/** Runs `work`, and puts its problem on the line, with a way to try again. Work that was called off has none. */
export async function reporting(line, work, { again = () => reporting(line, work), unasked = false } = {}) {
  const wasAsked = !unasked && navigator.userActivation.isActive;
  fill(line);
  try {
    await work();
  } catch (error) {
    if (error?.name === "AbortError") return;
    if (!(error instanceof Problem)) throw error;
    if (error.status === 404 && !unasked) checkViews();
    const mayPass = error.passing || error.status === 401;
    fill(line, causeOf(error), mayPass && [" ", button("button.small", "Try again", again)]);
    if (wasAsked) line.scrollIntoView({ block: "nearest" });
  }
}

/** `work` for one query at a time. Of those asked meanwhile, only the last is answered. */
export function latestOnly(line, work) {
  let next = null;
  let busy = false;
  return async function ask(...query) {
    next = query;
    if (busy) return;
    busy = true;
    try {
      while (next) {
        const asked = next;
        next = null;
        await reporting(line, () => work(...asked), { again: () => ask(...asked) });
      }
    } finally {
      busy = false;
    }
  };
}
