// Puts the service's report.html into the page. A shadow root keeps each one's styles from the other.

import { request } from "../shell/api.js";
import { element } from "../shell/elements.js";

/** The shadow root that holds the report. */
export async function embedReport(host, path, query, signal) {
  const text = async (address, query) => (await request(address, { query, signal })).text();
  const [html, additions] = await Promise.all([text(path, query), text("static/css/report.css")]);

  // The page's policy forbids styles in markup, so they are taken out before parsing and applied from here.
  // Users' text cannot match, since its brackets and quotes are escaped.
  const [, css, rest] = html.split(/<\/?style>/);
  const { body } = new DOMParser().parseFromString(rest.replaceAll(' style="', ' data-style="'), "text/html");
  for (const styled of body.querySelectorAll("[data-style]")) styled.style.cssText = styled.dataset.style;

  // The page has its own main part and first heading.
  const title = body.querySelector("h1");
  title.ariaLevel = "2";
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = await Promise.all(
    [css, additions].map((rules) => new CSSStyleSheet().replace(rules)),
  );
  root.append(element("div", [...body.querySelector("main").childNodes]));
  return root;
}
