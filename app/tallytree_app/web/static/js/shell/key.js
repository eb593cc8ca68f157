// The dialog that asks for the bearer key.

import { answerOf, byId } from "./elements.js";
import { currentKey, keepKey } from "./stored-key.js";

let asking = null;

/** Whether a key was given. Requests that are refused together share one dialog. */
export function askForKey(fault = "") {
  if (!asking) {
    byId("key-fault").textContent = fault;
    byId("change-key").hidden = false;
    asking = answerOf(byId("key-dialog")).then((answer) => {
      if (answer) keepKey(byId("key").value);
      byId("key").value = "";
      asking = null;
      return Boolean(answer);
    });
  }
  return asking;
}

byId("change-key").hidden = !currentKey();
