// The bearer key. It lives in this tab's session storage, and never in an address.

const STORED = "tallytree-key";

export const currentKey = () => sessionStorage.getItem(STORED);

export const keepKey = (key) => sessionStorage.setItem(STORED, key.trim());
