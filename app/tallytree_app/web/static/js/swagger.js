// Swagger UI, with the mends that it needs for routes that take either a file or JSON.

import { bareKey, currentKey, keepKey } from "./shell/stored-key.js";

const SCHEME = "key";
// The tab is frozen while an answer is coloured, which takes many seconds for a page of edges.
const MOST_COLOURED = 10_000;

const sendShownBody = {
  wrapSelectors: {
    // Otherwise a change of type keeps the form's fields as the JSON body, and an old file as the new one.
    hasUserEditedBody: () => () => false,
    shouldRetainRequestBodyValue: () => () => false,
    // `from_job` needs no file, so the service judges whether one is missing.
    validateShallowRequired: () => () => [],
  },
};

/** The key is shared with the page, and lasts until the tab is closed. */
const shareKey = {
  wrapActions: {
    authorize: (original) => (given) => {
      const value = bareKey(given[SCHEME].value);
      keepKey(value);
      return original({ [SCHEME]: { ...given[SCHEME], value } });
    },
    logout: (original) => (given) => (keepKey(""), original(given)),
  },
};

/** Otherwise the answer to a POST appears below the options, out of sight. */
const showAnswer = {
  wrapActions: {
    setResponse: (original) => (path, method, response) => {
      const answer = `[data-path="${path}"]`;
      const scroll = () =>
        document
          .querySelector(`.opblock-${method}:has(${answer}) .live-responses-table`)
          ?.scrollIntoView({ block: "nearest" });
      if (method === "post") setTimeout(scroll, 200);
      return original(path, method, response);
    },
  },
};

/** Only an attachment is offered for download under its own name, and then a picture is not shown. */
const offerDownload =
  (Body, { React }) =>
  (props) => {
    const disposition = props.headers?.["content-disposition"];
    if (!disposition?.startsWith("inline")) return React.createElement(Body, props);
    const headers = { ...props.headers, "content-disposition": disposition.replace("inline", "attachment") };
    const picture = props.contentType === "image/png" && React.createElement(Body, props);
    return React.createElement("div", null, React.createElement(Body, { ...props, headers }), picture);
  };

const plainIfLong =
  (Highlighter, { React }) =>
  (props) =>
    props.children?.length > MOST_COLOURED
      ? React.createElement("pre", { className: props.className }, props.children)
      : React.createElement(Highlighter, props);

const mends = () => ({
  statePlugins: { oas3: sendShownBody, auth: shareKey, spec: showAnswer },
  wrapComponents: { responseBody: offerDownload, SyntaxHighlighter: plainIfLong },
});

const ui = SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#swagger-ui",
  deepLinking: true,
  tryItOutEnabled: true,
  displayRequestDuration: true,
  validatorUrl: null, // it would be fetched from another site
  plugins: [mends],
  onComplete: () => currentKey() && ui.preauthorizeApiKey(SCHEME, currentKey()),
  requestInterceptor(request) {
    if (new URL(request.url, location).searchParams.has("from_job")) delete request.body;
    return request;
  },
});
