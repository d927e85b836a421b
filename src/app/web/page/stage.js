// The level in hand, and the mode that has the board: its solution, a game, or the editor.

import { ask } from "./api.js";
import { canvas, draw } from "./board.js";
import { attempt, chosen, element, input, on } from "./dom.js";
import { fromDrawing, toDrawing } from "./level.js";

/**
 * @typedef {import("./level.js").Level} Level
 * @typedef {object} Mode
 * @property {string} keys What the keys do, for the user.
 * @property {() => void} reset The level has changed.
 * @property {() => [Level, import("./board.js").Marks]} scene
 * @property {(key: string) => boolean} press Says whether it took the key; an arrow is its LURD letter.
 */

/** @type {Record<string, string>} */
const ARROWS = { ArrowLeft: "l", ArrowUp: "u", ArrowRight: "r", ArrowDown: "d" };
/** @type {Record<string, Mode>} */
export const modes = {};
export const stage = { level: fromDrawing({ title: "", rows: [" "], box_order: [], goal_order: [] }) };
/** @type {number[]} */
let deadSquares = [];
let isChecking = false;

/** @param {Level} level */
export function setLevel(level) {
  [stage.level, deadSquares] = [level, []];
  element("title").textContent = level.title || "Untitled";
  Object.values(modes).forEach((mode) => mode.reset());
  dispatchEvent(new Event("levelchange"));
  redraw();
  void attempt(check);
}

/** One question at a time, until the answer is about the level in hand. */
async function check() {
  if (isChecking) return;
  const { level } = stage;
  const drawing = toDrawing(level);
  sessionStorage.setItem("level", JSON.stringify(drawing));
  isChecking = true;
  /** @type {{error: string | null, is_open: boolean, dead_squares: [number, number][]}} */
  const verdict = await ask("check", drawing).finally(() => (isChecking = false));
  if (level !== stage.level) return check();
  const valid = verdict.is_open ? "Valid, but the wall has a gap: the edge acts as wall." : "Valid.";
  element("validity").textContent = verdict.error ? `Not valid: ${verdict.error}` : valid;
  deadSquares = verdict.dead_squares.map(([x, y]) => y * level.width + x);
  if (input("dead").checked) redraw();
}

/** @param {string} name */
export function setMode(name) {
  const radio = document.querySelector(`input[name=mode][value=${name}]`);
  if (radio instanceof HTMLInputElement) radio.checked = true;
  redraw();
}

export function redraw() {
  const name = chosen("mode");
  const mode = modes[name];
  if (!mode) return;
  Object.keys(modes).forEach((other) => (element(`${other}-panel`).hidden = other !== name));
  canvas.classList.toggle("painting", name === "edit");
  element("board-keys").textContent = mode.keys;
  const [level, marks] = mode.scene();
  draw(level, { ...marks, dead: input("dead").checked ? deadSquares : [] });
}

export function startStage() {
  for (const radio of document.getElementsByName("mode")) {
    radio.addEventListener("change", redraw);
    // After a click the arrows are meant for the board. A click that a key caused has no count.
    radio.addEventListener("click", (event) => event.detail > 0 && canvas.focus({ preventScroll: true }));
  }
  on("dead", "change", redraw);
  addEventListener("resize", redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  addEventListener("keydown", (event) => {
    const { target } = event;
    const arrow = ARROWS[event.key];
    const isField = target instanceof Element && target.matches("input, select, textarea");
    // Other keys keep their usual meaning, unless the board has the focus.
    if (isField || event.ctrlKey || event.metaKey || event.altKey || (!arrow && target !== canvas)) return;
    if (modes[chosen("mode")]?.press(arrow ?? `key ${event.key}`)) event.preventDefault();
  });
}
