// The roles of a table's columns while the user changes them, and the options that they come to.

import { spelled } from "../shell/words.js";

export const LEFT_OUT = "left out";

const WORDS = { source: "One end", target: "Other end", required: "Already built", count: "Count of voters" };
const NEVER_NONE = ["source", "target"];
// The order of their columns decides the result.
const ORDERED = ["place", "coordinate"];
// The roles and the columns' names hold only under these parts of the plan. Its other parts may follow
// from the old roles (best, marks, metric), so they are found anew.
const FRAME = ["format", "layout", "header", "header_line"];

/** The reading under another layout, in which no column has a role yet. Some layouts have no `roles`. */
export function inLayout(reading, layout, roles) {
  if (!layout || layout === reading.layout) return reading;
  const { header, header_line } = reading.plan;
  return {
    ...reading,
    roles: Object.fromEntries(roles ?? []),
    plan: Object.fromEntries(Object.entries({ layout, header, header_line }).filter(([, set]) => set != null)),
    columns: reading.columns.map((column) => ({ ...column, role: roles ? LEFT_OUT : "used" })),
  };
}

/** The titles of the columns used, and of the others, as `Reading.used_and_left_out` parts them. */
export function usedAndLeftOut(reading) {
  const { columns = [], roles, layout } = reading ?? {};
  const isAside = ({ role }) => role === LEFT_OUT || ["voter", "question_column"].includes(roles[role]);
  const used = columns.filter((column) => !isAside(column) && column.role !== "matrix");
  const leftOut = layout === "pairwise" ? [] : columns.filter(isAside);
  return [used, leftOut].map((some) => some.map(({ header, name }) => header || name.replace("#", "")));
}

export const roleInWords = (role) => WORDS[role] ?? spelled(role);

export class Roles {
  #reading;
  #now;

  constructor(reading) {
    this.#reading = reading;
    this.#now = new Map(reading.columns.map((column) => [column.name, column.role]));
    this.all = Object.keys(reading.roles);
  }

  of(column) {
    return this.#now.get(column);
  }

  /** Its position from 1 among the columns of its role, where that matters. */
  position(column) {
    const role = this.of(column);
    return ORDERED.includes(role) ? this.#holders(role).indexOf(column) + 1 : 0;
  }

  /** A role that only one column can have is taken from the column that had it. */
  give(column, role) {
    if (role !== LEFT_OUT && !this.#takesSeveral(role)) {
      for (const holder of this.#holders(role)) this.#now.set(holder, LEFT_OUT);
    }
    this.#now.set(column, role);
  }

  get changed() {
    return this.#reading.columns.some((column) => column.role !== this.of(column.name));
  }

  /** A role that has lost its column, and without which the file cannot be read. */
  get missing() {
    const { roles, plan } = this.#reading;
    const needed = (option) => option in plan && (isList(option) || NEVER_NONE.includes(option));
    return this.all.find((role) => needed(roles[role]) && !this.#holders(role).length);
  }

  options() {
    const { roles, plan } = this.#reading;
    const options = Object.fromEntries(FRAME.filter((part) => part in plan).map((part) => [part, plan[part]]));
    for (const option of new Set(Object.values(roles))) {
      const columns = this.#sharing(option).flatMap((role) => this.#holders(role));
      // That no column has a role is no answer where the plan has not come to it.
      if (columns.length > 0) options[option] = isList(option) ? columns : columns[0];
      else if (option in plan) options[option] = "none";
    }
    return options;
  }

  #sharing(option) {
    return this.all.filter((role) => this.#reading.roles[role] === option);
  }

  #takesSeveral(role) {
    const { roles, columns } = this.#reading;
    const hadSeveral = columns.filter((column) => column.role === role).length > 1;
    return isList(roles[role]) && (this.#sharing(roles[role]).length === 1 || hadSeveral);
  }

  /** The columns that have a role: in the file's order, unless the plan has another. */
  #holders(role) {
    const option = this.#reading.roles[role];
    const planned = [this.#reading.plan[option] ?? []].flat();
    const inFile = [...this.#now.keys()].filter((column) => this.of(column) === role);
    // A wide table's result from an earlier release says of most columns only that they were used.
    const kept = new Set(planned.filter((column) => [role, "used"].includes(this.of(column))));
    const inOrder = String([...kept]) === String(inFile.filter((column) => kept.has(column)));
    return inOrder ? inFile : [...kept, ...inFile.filter((column) => !kept.has(column))];
  }
}

const isList = (option) => ["columns", "coordinates"].includes(option);
