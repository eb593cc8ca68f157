// The bearer key. It lives in this tab's session storage, and never in an address.

const STORED = "tallytree-key";

/** Keys are ASCII, so anything else came along in a paste, such as curly quotes. No header could carry it. */
export const bareKey = (pasted) => pasted.replace(/[^ -~]/g, "").trim();

export const currentKey = () => bareKey(sessionStorage.getItem(STORED) ?? "");

export const keepKey = (key) => sessionStorage.setItem(STORED, key);
