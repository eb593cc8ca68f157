// Swagger UI, with the mends that it needs for routes that take either a file or JSON.

import { currentKey, keepKey } from "./stored-key.js";

const SCHEME = "key";

/** Otherwise the form's fields are kept as the JSON body, and an old file as the new one. */
const forgetBodyWithItsType = {
  wrapSelectors: { hasUserEditedBody: () => () => false, shouldRetainRequestBodyValue: () => () => false },
};

/** The key is shared with the page, and lasts until the tab is closed. */
const shareKey = {
  wrapActions: {
    authorize: (original) => (given) => (keepKey(given[SCHEME].value), original(given)),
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

const ui = SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#swagger-ui",
  deepLinking: true,
  tryItOutEnabled: true,
  displayRequestDuration: true,
  validatorUrl: null, // it would be fetched from another site
  plugins: [() => ({ statePlugins: { oas3: forgetBodyWithItsType, auth: shareKey, spec: showAnswer } })],
  onComplete: () => currentKey() && ui.preauthorizeApiKey(SCHEME, currentKey()),
  requestInterceptor(request) {
    if (new URL(request.url, location).searchParams.has("from_job")) delete request.body;
    return request;
  },
  responseInterceptor(response) {
    // Only an attachment is offered for download under its own name.
    const disposition = response.headers["content-disposition"];
    if (disposition) response.headers["content-disposition"] = disposition.replace(/^inline/, "attachment");
    return response;
  },
});
