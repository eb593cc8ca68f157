// Makes and withdraws a result's read-only links.

import { request, requestJson } from "./api.js";
import { announce, busyUntil, button, element, field } from "./elements.js";
import { faultLine, reporting } from "./faults.js";
import { counted } from "./words.js";

/** The controls' `node`, and `carry`, which puts the view's settings, such as a cut, into the link. */
export function sharing(kind, job, settings, signal) {
  const path = `${job.links.self}/share`;
  let made = null;
  let answered = false;
  const link = element("input", { type: "text", readOnly: true, onfocus: () => link.select() });
  const copy = button("button", "Copy", async () => {
    link.focus();
    // Only a secure origin has the clipboard. Elsewhere the link is left selected.
    const copied = await navigator.clipboard?.writeText(link.value).then(
      () => true,
      () => false,
    );
    if (copied) copy.textContent = "Copied";
    announce(copied ? "The link was copied." : "The link is selected, ready to copy.");
  });
  const entry = field("Link to this result", link, "It is shown only now.", element("div.entry", link, copy));
  const state = element("p.quiet", { role: "status" });
  const fault = faultLine();

  const draw = () => {
    const { colour_by: _, ...open } = settings; // a link shows nothing of the file's other columns
    const query = String(new URLSearchParams(open));
    link.value = made ? `${made}${query && `?${query}`}` : "";
    copy.textContent = "Copy";
    entry.hidden = !made;
    make.hidden = Boolean(made);
  };
  const action = (title, work) => {
    const control = button("button", title, () => control.ariaBusy || reporting(fault, () => busyUntil(control, work())));
    return control;
  };
  const make = action("Make a link", async () => {
    const { url } = await requestJson(path, { method: "POST", signal });
    made = location.origin + new URL(url).pathname; // a proxy may not have told the service its address
    [answered, withdraw.hidden, state.textContent] = [true, false, ""];
    draw();
    link.focus();
  });
  const withdraw = action("Withdraw all links", async () => {
    await request(path, { method: "DELETE", signal });
    made = null;
    [answered, withdraw.hidden, state.textContent] = [true, true, "No link to this result works now."];
    draw();
    make.focus();
  });

  withdraw.hidden = true;
  requestJson(path, { quietly: true, signal }).then(
    ({ num_links: count }) => {
      if (answered || !count) return;
      withdraw.hidden = false;
      state.textContent = `This result is shared by ${counted(count, "link")}.`;
    },
    () => answered || (withdraw.hidden = false), // there may be some
  );
  draw();
  const reach = `Whoever has a link sees ${kind.shared(job)}. They need no key, and can neither change nor delete it.`;
  return {
    node: element("div.sharing", element("p", reach), entry, state, element("div.row", make, withdraw), fault),
    carry(changed) {
      settings = changed;
      draw();
    },
  };
}
