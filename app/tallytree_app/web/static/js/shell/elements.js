// Builds the page's elements. A string always becomes a text node, never markup.

let lastId = 0;

export const byId = (id) => document.getElementById(id);

/** `element("p.quiet", {hidden: true}, "text")`. The properties are optional, and false children are left out. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(made, children.shift());
  return fill(made, children);
}

export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) parent.append(child);
  return parent;
}

export const button = (selector, text, onclick) => element(selector, { type: "button", onclick }, text);

export function field(label, control, hint, ...extras) {
  control.id ||= `control-${++lastId}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return element(
    "div.field",
    element("label", { htmlFor: control.id }, label),
    extras.length ? extras : control,
    hint && element("small", { id: `${control.id}-hint` }, hint),
  );
}

export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return element(selector, { onsubmit }, children);
}

/** Text inputs that offer these values, and the list that must be in the page with them. */
export function suggest(values, ...inputs) {
  const list = element(
    "datalist",
    { id: `list-${++lastId}` },
    values.map((value) => element("option", { value })),
  );
  for (const input of inputs) input.setAttribute("list", list.id);
  return list;
}

export const card = (title, ...children) => element("section.card", element("h2", title), children);

/** Scrolls to a part of the page, and takes the keyboard there. */
export function goTo(part) {
  part.tabIndex = -1;
  part.focus({ preventScroll: true });
  part.scrollIntoView({ block: "start" });
}

/** Marks a part of the page as busy until the promise ends. */
export function busyUntil(part, promise) {
  part.ariaBusy = "true";
  return promise.finally(() => (part.ariaBusy = null));
}

/** Says something to a screen reader. */
export function announce(text) {
  if (byId("announcement").textContent !== text) byId("announcement").textContent = text;
}

/** Opens a dialog, and gives the value of the button that closes it. */
export function answerOf(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }),
  );
}
