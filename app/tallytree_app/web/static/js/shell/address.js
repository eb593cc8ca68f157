// The address: `#KIND` for the start, `#KIND/ID` for a job, and `#KIND/ID?SETTINGS` for a view of it, such as a cut.

export function addressOf({ kind, id, settings }) {
  const query = String(new URLSearchParams(settings));
  return `#${kind.route}${id ? `/${id}` : ""}${query && `?${query}`}`;
}

export function readAddress() {
  const [, route, id, query] = location.hash.match(/^#([\w-]+)(?:\/(\w+))?(\?.*)?/) ?? [];
  return { route, id, settings: Object.fromEntries(new URLSearchParams(query)) };
}
