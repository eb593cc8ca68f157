// Makes the report's head-to-head table ask why. It is one stop for Tab, and the arrow keys move within it.

import { button, element } from "../shell/elements.js";

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** Gives a function that marks the cell of a pair. */
export function makeCellsAsk(table, ask) {
  const cells = [...table.querySelectorAll("td[data-a]")];
  let stop = null;
  const moveStop = (to) => {
    if (stop) stop.tabIndex = -1;
    (stop = to).tabIndex = 0;
  };
  for (const cell of cells) {
    const { a, b } = cell.dataset;
    const inner = button("button", [...cell.childNodes], null);
    Object.assign(inner, {
      tabIndex: -1,
      ariaLabel: `${a} against ${b}: ${cell.title}. Why?`,
      onfocus: () => moveStop(inner),
    });
    cell.onclick = () => ask(a, b);
    cell.append(inner);
  }
  moveStop(cells[0].firstChild);

  table.onkeydown = (event) => {
    if (!(event.key in STEPS) || event.altKey) return;
    event.preventDefault();
    const [down, right] = STEPS[event.key];
    const next = (cell) => table.rows[cell.parentNode.rowIndex + down]?.cells[cell.cellIndex + right];
    let cell = next(event.target.closest("td"));
    if (cell?.matches(".self")) cell = next(cell);
    cell?.querySelector("button")?.focus();
  };
  const region = table.parentNode;
  region.removeAttribute("tabindex");
  region.before(
    element("p.note.invite", "Choose a cell to see why, by clicking or with the arrow keys and Enter."),
  );

  return (a, b) => {
    for (const cell of cells) cell.classList.toggle("asked", cell.dataset.a === a && cell.dataset.b === b);
    table.querySelector(".asked :focus")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
}
