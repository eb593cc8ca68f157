// One of the service's pictures, which can be enlarged and dragged. It is an image, so nothing in it can run.

import { request } from "../shell/api.js";
import { busyUntil, button, element } from "../shell/elements.js";
import { faultLine, latestOnly } from "../shell/faults.js";

const STEP = 1.6;
const MOST_ZOOM = 8; // times the picture's own size
const ZOOM_TO_FIND = 1.5;
const WHEEL_PIXELS = 100; // for one step
// The ring around a vertex that was looked for. A name cannot match, since its < is escaped.
const FOUND = /<g id="found-([\d.]+)-([\d.]+)"/;

export function picture(path, alt, signal) {
  const image = element("img", { alt, hidden: true, draggable: false });
  const frame = element("div.frame", { tabIndex: 0, role: "region", ariaLabel: alt }, image);
  const middle = () => [frame.clientWidth / 2, frame.clientHeight / 2];

  /** Puts a spot of the picture, in shares of its sides, at a point of the frame. */
  const show = (width, [across, down], point) => {
    const isEnlarged = frame.classList.toggle("enlarged", width > Math.min(frame.clientWidth, image.naturalWidth));
    image.style.width = isEnlarged ? `${Math.min(width, MOST_ZOOM * image.naturalWidth)}px` : "";
    const [x, y] = point ?? middle();
    frame.scrollTo(across * image.width - x, down * image.height - y);
  };
  const zoom = (factor, point) => {
    const [x, y] = point ?? middle();
    const spot = [(frame.scrollLeft + x - image.offsetLeft) / image.width, (frame.scrollTop + y) / image.height];
    show(image.width * factor, spot, point);
  };
  const onWheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // a pinch comes so too
    event.preventDefault();
    const { left, top } = frame.getBoundingClientRect();
    zoom(STEP ** (-event.deltaY / WHEEL_PIXELS), [event.clientX - left, event.clientY - top]);
  };
  frame.addEventListener("wheel", onWheel, { passive: false });
  image.onpointermove = ({ pointerType, buttons, movementX, movementY }) =>
    pointerType === "mouse" && buttons === 1 && frame.scrollBy(-movementX, -movementY);

  const fault = faultLine();
  let sought = null; // a search that waits its turn passes to whichever picture is drawn next
  let found = null; // only a name that the picture has, so that a slip does not spoil later pictures
  const draw = latestOnly(fault, async (query, name = sought) => {
    sought = null;
    const highlight = (name ?? found) || null;
    const drawn = await busyUntil(frame, request(path, { query: { ...query, highlight }, signal }));
    found = highlight;
    URL.revokeObjectURL(image.src);
    Object.assign(image, { src: URL.createObjectURL(drawn), hidden: false });
    const ring = name && (await drawn.text()).match(FOUND);
    if (!ring) return;
    await image.decode();
    show(Math.max(image.width, ZOOM_TO_FIND * image.naturalWidth), ring.slice(1).map(Number));
  });
  /** Draws with a ring around this vertex, and moves there. The empty name takes the ring away. */
  const find = (query, name) => draw(query, (sought = name));
  signal.addEventListener("abort", () => URL.revokeObjectURL(image.src));
  const buttons = element(
    "div.zoom",
    button("button.small", "Zoom in", () => zoom(STEP)),
    button("button.small", "Zoom out", () => zoom(1 / STEP)),
    button("button.small", "Fit", () => zoom(0)),
  );
  return { node: element("figure", fault, frame, buttons), draw, find, found: () => found };
}
