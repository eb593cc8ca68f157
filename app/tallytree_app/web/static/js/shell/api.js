// Calls to the service. Every one carries the key, and fails with a Problem.

import { askForKey } from "./key.js";
import { currentKey } from "./stored-key.js";

// The service is asked to hold a call only for the first of these, so silence for much longer is a fault.
const HELD_SECONDS = 5;
const SILENT_SECONDS = { GET: 15, DELETE: 15, POST: 45 };
const QUEUED_SECONDS = 60;

/** The service's problem object. Status 0 means that it did not answer. */
export class Problem extends Error {
  constructor(members) {
    super(members.detail);
    Object.assign(this, members);
  }

  /** Whether the same call may well work later. */
  get passing() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

/**
 * The answer's body as a Blob. `query` holds options: a list repeats its name, and null is left out.
 * A missing key is asked for, unless `quietly`.
 */
export async function request(path, { query = {}, quietly = false, ...rest } = {}) {
  const pairs = Object.entries(query).flatMap(([name, given]) =>
    [given ?? []].flat().map((value) => [name, value]),
  );
  const address = pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
  const began = Date.now();
  for (;;) {
    const key = currentKey();
    const answer = await send(address, key, rest);
    if (answer.status === 202 && !rest.headers?.Prefer) {
      const { status } = JSON.parse(await answer.response.text());
      if (status !== "queued" || Date.now() - began < 1000 * QUEUED_SECONDS) continue;
      throw new Problem({
        status: 503,
        detail: "this has waited a minute for a worker; all are busy or stopped",
      });
    }
    if (answer.status < 400) return answer.response;
    const again =
      answer.status === 401 &&
      !quietly &&
      (key !== currentKey() || (await askForKey(key ? "That key is not known." : "")));
    if (!again) throw await problemOf(answer);
  }
}

export async function requestJson(path, settings) {
  // Weights are exact past 2^53.
  const exact = (_, value, context) =>
    Math.abs(typeof value === "number" && value) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(context?.source)
      ? BigInt(context.source)
      : value;
  return JSON.parse(await (await request(path, settings)).text(), exact);
}

// Unlike fetch, XMLHttpRequest says how much of an upload has gone.
function send(address, key, { method = "GET", body = null, headers, signal, onUpload }) {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    const abort = () => call.abort();
    const fail = (detail) => reject(new Problem({ status: 0, detail }));
    let deadline;
    const heard = () => {
      clearTimeout(deadline);
      deadline = setTimeout(() => {
        fail(`the service has said nothing for ${SILENT_SECONDS[method]} seconds`);
        abort();
      }, 1000 * SILENT_SECONDS[method]);
    };
    call.open(method, address);
    call.responseType = "blob";
    if (key) call.setRequestHeader("Authorization", `Bearer ${key}`);
    const usual = { Prefer: `wait=${HELD_SECONDS}`, ...(body && { "Content-Type": "application/octet-stream" }) };
    for (const header of Object.entries({ ...usual, ...headers })) call.setRequestHeader(...header);
    call.upload.onprogress = (event) => {
      heard();
      onUpload?.(event.loaded / event.total);
    };
    call.onprogress = heard;
    call.onload = () => resolve(call);
    call.onabort = () => reject(signal?.reason);
    call.onerror = () => fail("the service did not answer; it may be stopped, or the connection may be down");
    call.onloadend = () => {
      clearTimeout(deadline);
      signal?.removeEventListener("abort", abort);
    };
    signal?.addEventListener("abort", abort);
    heard();
    call.send(body);
  });
}

async function problemOf(answer) {
  if (answer.status === 401) return new Problem({ status: 401, detail: "this service needs a key" });
  const own = answer.response.type === "application/problem+json"; // a proxy's is not
  const members = own
    ? JSON.parse(await answer.response.text())
    : { detail: `the server answered ${answer.status} ${answer.statusText}` };
  return new Problem({
    ...members,
    status: answer.status,
    retrySeconds: Number(answer.getResponseHeader("Retry-After")),
  });
}
