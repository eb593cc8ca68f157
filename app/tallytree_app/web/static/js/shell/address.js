// The address: `#KIND` for the start, `#KIND/ID` for a job, and `#KIND/ID?SETTINGS` for a view of it, such as a cut.
// A shared link leads to `#shared/KIND/SECRET`.

export function addressOf({ kind, id, secret, settings }) {
  const query = String(new URLSearchParams(settings));
  const steps = secret ? ["shared", kind.route, secret] : [kind.route, id];
  return `#${steps.filter(Boolean).join("/")}${query && `?${query}`}`;
}

export function readAddress() {
  const [, shared, route, last, query] = location.hash.match(/^#(shared\/)?([\w-]+)(?:\/(\w+))?(\?.*)?/) ?? [];
  return { route, [shared ? "secret" : "id"]: last, settings: Object.fromEntries(new URLSearchParams(query)) };
}
