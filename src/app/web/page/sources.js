// Where a level comes from: a built-in pack, pasted text, or a file.

import { ask } from "./api.js";
import { attempt, element, find, input, make, on, select } from "./dom.js";
import { remember } from "./editor.js";
import { fromDrawing } from "./level.js";
import { setLevel, setMode } from "./stage.js";
import { showSolution } from "./viewer.js";

/**
 * @typedef {{number: number, title: string, error: string | null,
 *   level: import("./api.js").Drawing | null, solution: import("./api.js").Solution | null}} Item
 */

const MAX_FILE_BYTES = 4 << 20;
/** @type {Item[]} */
let items = [];

/** @param {Item[]} list */
function offer(list) {
  items = list;
  const options = document.createDocumentFragment();
  for (const { number, title, error } of list) {
    options.append(make("option", { value: String(number) }, `${number}. ${title}${error ? " (invalid)" : ""}`));
  }
  select("levels").replaceChildren(options);
}

function takeSelected() {
  const item = items[select("levels").selectedIndex];
  if (!item?.level) throw new Error(item?.error ?? "There is no level in that.");
  remember();
  setLevel(fromDrawing(item.level));
  showSolution(item.solution);
  setMode("view");
}

/** @param {Blob | undefined} file */
async function open(file) {
  if (!file) return;
  if (file.size > MAX_FILE_BYTES) throw new Error("A file may have 4 MiB at most.");
  offer(await ask("open", file));
  select("pack").selectedIndex = -1;
  takeSelected();
}

/** @param {import("./api.js").Drawing | null} kept The level from before a reload. */
export async function startSources(kept) {
  const openPack = async () => offer(await ask(`packs/${select("pack").selectedIndex}`));
  on("pack", "change", () => openPack().then(takeSelected));
  on("levels", "change", takeSelected);
  on("load", "click", () => open(new Blob([find("paste", HTMLTextAreaElement).value])));
  on("file", "change", () => open(input("file").files?.[0]));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    element("problem").textContent = "";
    void attempt(() => open(file));
  });

  if (kept) setLevel(fromDrawing(kept));
  /** @type {[string[], Item[]]} */
  const [packs, builtIn] = await Promise.all([ask("packs"), ask("packs/0")]);
  select("pack").replaceChildren(...packs.map((name) => make("option", {}, name)));
  // The user may have been quicker.
  if (items.length > 0) return;
  offer(builtIn);
  if (kept) select("levels").selectedIndex = -1;
  else takeSelected();
}
