// The page's elements. Text only ever enters as text nodes, so a title stays text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

/** @param {string} id */
export const element = (id) => find(id, HTMLElement);
/** @param {string} id */
export const input = (id) => find(id, HTMLInputElement);
/** @param {string} id */
export const button = (id) => find(id, HTMLButtonElement);
/** @param {string} id */
export const select = (id) => find(id, HTMLSelectElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {string[]} headings
 * @param {(string | number | null)[][]} rows
 */
export function table(headings, rows) {
  const cells = rows.map((row) => row.map((cell) => make("td", {}, cell?.toLocaleString("en") ?? "–")));
  const head = make("tr", {}, ...headings.map((text) => make("th", {}, text)));
  return make("table", {}, head, ...cells.map((row) => make("tr", {}, ...row)));
}

/** The value of the checked radio button. @param {string} name */
export function chosen(name) {
  const radio = document.querySelector(`input[name=${name}]:checked`);
  return radio instanceof HTMLInputElement ? radio.value : "";
}

/** Does `work`, and shows the user what goes wrong. @param {() => unknown} work */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    element("problem").textContent = error instanceof Error ? error.message : String(error);
    element("problem").scrollIntoView({ block: "nearest" });
  }
}

/**
 * @param {string} id
 * @param {string} type
 * @param {() => unknown} work
 */
export function on(id, type, work) {
  element(id).addEventListener(type, () => {
    element("problem").textContent = "";
    void attempt(work);
  });
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {number} count */
export const pushes = (count) => `${count} ${count === 1 ? "push" : "pushes"}`;
