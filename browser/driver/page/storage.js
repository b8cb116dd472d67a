// @ts-check
// An origin's web storage, as lists of names and values.

/** @typedef {{name: string, value: string}[]} Stored */

function saveStorage() {
  /** @param {Storage} storage */
  const list = (storage) =>
    Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "").map((name) => ({
      name,
      value: storage.getItem(name),
    }));
  return { origin: location.origin, localStorage: list(localStorage), sessionStorage: list(sessionStorage) };
}

/** @param {{localStorage: Stored, sessionStorage: Stored}} saved */
function restoreStorage(saved) {
  for (const { name, value } of saved.localStorage) localStorage.setItem(name, value);
  for (const { name, value } of saved.sessionStorage) sessionStorage.setItem(name, value);
}
