// What the service's OpenAPI document says of each kind of job: its options and its downloads.

import { requestJson } from "./api.js";

let paths = null;

/** Must have ended before the other functions here are called. */
export async function loadOpenApi(signal) {
  paths ??= (await requestJson("openapi.json", { signal })).paths;
}

const queryOf = (operation) => (operation.parameters ?? []).filter((parameter) => parameter.in === "query");

/** Each option's `name` and `schema`. */
export const optionsOf = (kind) => queryOf(paths[`/v1/${kind.route}`].post);

/** Each download's `name`, `title` and `format`, and the names of its `parameters`. */
export const downloadsOf = (kind) =>
  Object.entries(paths)
    .filter(([path, { get }]) => path.startsWith(`/v1/${kind.route}/`) && get?.["x-download"])
    .map(([path, { get }]) => ({
      ...get["x-download"],
      name: path.split("/").pop(),
      parameters: queryOf(get).map((parameter) => parameter.name),
    }));
