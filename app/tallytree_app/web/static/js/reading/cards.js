// The readings that a refusal offers. A card says what one makes of the file, and never who would win.

import { button, element } from "../shell/elements.js";
import { name, prose } from "../shell/words.js";

const MOST_EXAMPLES = 2;
const MOST_CELLS = 8;

/** `choose` takes a reading's options. */
export function readingCards(readings, choose) {
  const card = ({ text, options, examples }, at) => {
    const said = element("p", { id: `reading-${at}` }, prose(text));
    const take = button("button.primary", "Choose this reading", () => choose(options));
    take.setAttribute("aria-describedby", said.id);
    return element("li", said, examples.slice(0, MOST_EXAMPLES).map(exampleRow), take);
  };
  return element("ol.readings", readings.map(card));
}

function exampleRow({ cells, meaning }) {
  const shown = cells.slice(0, MOST_CELLS).map((cell) => element("span", name(cell), " "));
  const more = cells.length > MOST_CELLS && element("small", "and more");
  return element(
    "div.row-read",
    element("div.cells", shown, more),
    meaning && element("div.meaning", element("span", { title: meaning }, prose(meaning))),
  );
}
