// A BLT or ward file says how many seats it fills. A count that fills none offers the methods that do.

import { button, element } from "../shell/elements.js";
import { optionField } from "../reading/option-fields.js";

const METHODS = ["scottish_stv", "meek_stv"];

export function seatsOffer(kind, job, rerun) {
  const { reading, options } = job.result;
  if (!rerun || options.seats || !(reading?.seats > 1)) return null;
  const titles = optionField(kind, "method").choices;
  const count = (method) => {
    const fits = (option) => optionField(kind, option)?.fitsMethod(method) ?? true;
    const draws = job.options.tie_break === "random_ballot";
    const dropped = ["quorum", "supermajority", ...(draws ? [] : ["tie_break", "seed"])];
    const kept = Object.entries(job.options).filter(([option]) => fits(option) && !dropped.includes(option));
    rerun({ ...Object.fromEntries(kept), method });
  };
  return element(
    "section.card.contests",
    { ariaLabel: "Seats" },
    element("strong", `This file is for ${reading.seats} seats, which this count does not fill.`),
    element(
      "div.row",
      METHODS.map((method) => button("button", `Count by ${titles[method]}`, () => count(method))),
    ),
    element("small", "Choose the election’s own rules. Scottish councils use the first, and many online votes the second."),
  );
}
