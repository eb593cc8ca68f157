// The two kinds of job, as the page presents them.

import { electionParts, outcomeOf } from "../elections/election.js";
import { electionInView } from "../elections/meeting.js";
import { electionLayout, treeLayout } from "../reading/options.js";
import { totalOf, treeParts } from "../trees/tree.js";

const ELECTIONS = {
  route: "elections",
  title: "Count an election",
  lead: "Rank candidates by the Schulze method, and get a result that you can check, explain and publish.",
  drop: "Drop your ballots here",
  formats: "A spreadsheet or a form’s export (CSV, Excel, ODS), BLT, ABIF, PrefLib, TREC runs, JSON or plain text",
  paste: "Or paste ballots",
  pasteHint: "Cells copied from a spreadsheet, or one ranking on each line.",
  placeholder: "4: Ash > Birch > Cedar\n3: Birch > Cedar > Ash\n2: Cedar > Ash = Birch",
  start: "Count",
  choices: "Rules",
  again: "Recount",
  repeated: "Recounted",
  shared: ({ meeting }) =>
    `${meeting ? "the result of every question" : "this result"} with its title, its report and the head-to-head counts, ` +
    "but no ballot and nothing else of your file",
  examples: [
    {
      file: "town_square.txt",
      title: "A tree for the town square",
      about: "Majorities that run in a circle",
    },
    { file: "picnic_form.csv", title: "A picnic poll", about: "A grid question from Google Forms" },
    {
      file: "orchard.txt",
      title: "Three for the orchard",
      about: "Seats filled in proportion",
      options: { seats: 3, method: "proportional" },
    },
  ],
  layout: electionLayout,
  inView: electionInView,
  parts: electionParts,
  headline: outcomeOf,
};

const TREES = {
  route: "spanning-trees",
  title: "Find a spanning tree",
  lead: "The cheapest way to connect everything, with its clusters and its bottlenecks.",
  drop: "Drop your graph here",
  formats:
    "A table of edges, places or distances (CSV, Excel, Parquet), a map (GeoPackage, zipped Shapefile, GeoJSON), " +
    "GraphML, GEXF, Matrix Market, JSON and more",
  paste: "Or paste edges",
  pasteHint: "Cells copied from a spreadsheet, or one edge on each line.",
  placeholder: "from,to,metres\nmill,barn,120\nbarn,well,150",
  start: "Find the tree",
  choices: "Options",
  again: "Find it again",
  repeated: "Found again",
  shared: () => "this tree with its names, weights, pictures and clusters, but not your file or its other columns",
  examples: [
    { file: "capitals.csv", title: "Capitals of Europe", about: "Places, joined by the shortest cable" },
    {
      file: "footpaths.csv",
      title: "Footpaths in a park",
      about: "A list of edges with their lengths",
      options: { weight: "metres" },
    },
    {
      file: "footpaths.csv",
      title: "The busiest footpaths",
      about: "The same park’s maximum tree",
      options: { weight: "walkers", maximum: true },
    },
  ],
  layout: treeLayout,
  inView: (_, job) => job,
  parts: treeParts,
  headline: totalOf,
};

export const KINDS = [ELECTIONS, TREES];
