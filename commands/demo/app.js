// @ts-check
(() => {
  const PASSWORD = "open sesame";

  /** @param {string} id */
  const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const books = /** @type {HTMLTableSectionElement} */ (part("books"));
  const showCount = () => (part("count").textContent = `${books.rows.length} books`);

  /** @param {string[]} cells */
  function addBook(...cells) {
    const row = books.insertRow();
    for (const text of cells) row.insertCell().textContent = text;
    const button = Object.assign(document.createElement("button"), { textContent: "Delete" });
    button.addEventListener("click", () => {
      row.remove();
      showCount();
    });
    row.insertCell().append(button);
    showCount();
  }

  /**
   * @param {string} id
   * @param {(fields: FormData) => void} handle
   */
  function onSubmit(id, handle) {
    const form = /** @type {HTMLFormElement} */ (part(id));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      handle(new FormData(form));
      form.reset();
    });
  }

  onSubmit("login", (fields) => {
    const isKnown = fields.get("password") === PASSWORD;
    part("message").textContent = isKnown ? `Welcome, ${fields.get("username")}` : "That is not the password.";
    part("login").hidden = isKnown;
    part("library").hidden = !isKnown;
  });
  onSubmit("add", (fields) => {
    addBook(String(fields.get("book")), String(fields.get("shelf")), fields.has("read") ? "Finished" : "To read");
  });

  addBook("Walden", "Essays", "To read");
  addBook("Frankenstein", "Fiction", "Finished");
  addBook("On the Origin of Species", "Science", "To read");
})();
