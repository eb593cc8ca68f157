// One of the service's pictures. It is an image, so nothing in it can run.

import { request } from "../shell/api.js";
import { busyUntil, button, element } from "../shell/elements.js";
import { faultLine, latestOnly } from "../shell/faults.js";

export function picture(path, alt, signal) {
  const image = element("img", { alt, hidden: true });
  const frame = element("div.frame", { tabIndex: 0, role: "region", ariaLabel: alt }, image);
  const zoom = button("button.small", "Enlarge", () => {
    zoom.textContent = frame.classList.toggle("enlarged") ? "Fit" : "Enlarge";
  });
  const fault = faultLine();
  const draw = latestOnly(fault, async (query) => {
    const drawn = await busyUntil(frame, request(path, { query, signal }));
    URL.revokeObjectURL(image.src);
    Object.assign(image, { src: URL.createObjectURL(drawn), hidden: false });
  });
  signal.addEventListener("abort", () => URL.revokeObjectURL(image.src));
  return { node: element("figure", frame, zoom, fault), draw };
}
