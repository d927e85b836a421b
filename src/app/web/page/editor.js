// Paints a level, by pointer or by keyboard.

import { ask } from "./api.js";
import { canvas, squareAt } from "./board.js";
import { chosen, download, input, on, select } from "./dom.js";
import { FLOOR, beside, copyOf, fromDrawing, heightOf, toDrawing } from "./level.js";
import { modes, redraw, setLevel, stage } from "./stage.js";

/** @typedef {import("./level.js").Level} Level */

const MAX_UNDOS = 200;
/** Files use it for a piece without a number. */
const OLD_UNNUMBERED = 99;
/** @type {Level[]} */
const earlier = [];
let cursor = 0;

/** Keeps the level in hand for Undo. */
export function remember() {
  if (earlier.at(-1) !== stage.level && stage.level.squares.length > 1) earlier.push(stage.level);
  if (earlier.length > MAX_UNDOS) earlier.shift();
}

function undo() {
  // A stroke that changed nothing is no step.
  while (earlier.at(-1) === stage.level) earlier.pop();
  const level = earlier.pop();
  if (level) setLevel(level);
}

/**
 * A box or the player may stand on a goal, and Floor clears a square.
 * @param {Level} level
 * @param {number} at
 */
function paint(level, at) {
  const [old, tool] = [level.squares[at], chosen("tool")];
  if (!old) return;
  const typed = Math.max(0, Math.floor(input("number").valueAsNumber || 0));
  const number = typed === OLD_UNNUMBERED ? 0 : typed;
  const piece = old.box !== null && select("numbered").value === "either" ? "box" : "goal";
  level.squares[at] =
    {
      wall: { ...FLOOR, wall: true },
      box: { ...old, wall: false, box: old.box ?? 0 },
      goal: { ...old, wall: false, goal: old.goal ?? 0 },
      player: { ...old, wall: false, box: null },
      number: old[piece] === null ? old : { ...old, [piece]: number },
    }[tool] ?? FLOOR;
  if (tool === "player") level.player = at;
  else if (level.player === at && tool !== "goal" && tool !== "number") level.player = -1;
}

/** Paints the squares of a line that ends at the new cursor. @param {number} to */
function strokeTo(to) {
  const level = copyOf(stage.level);
  const { width } = level;
  const [x, y] = [cursor % width, Math.floor(cursor / width)];
  const [across, down] = [(to % width) - x, Math.floor(to / width) - y];
  const steps = Math.max(Math.abs(across), Math.abs(down), 1);
  for (let step = 1; step <= steps; step += 1) {
    paint(level, Math.round(y + (down * step) / steps) * width + Math.round(x + (across * step) / steps));
  }
  cursor = to;
  setLevel(level);
}

function resize() {
  const old = stage.level;
  const size = (/** @type {string} */ id) => Math.min(Math.max(Math.floor(input(id).valueAsNumber || 3), 3), 255);
  const [width, height] = [size("width"), size("height")];
  const from = (/** @type {number} */ at) => (at % width < old.width ? Math.floor(at / width) * old.width + (at % width) : NaN);
  const squares = Array.from({ length: width * height }, (_, at) => old.squares[from(at)] ?? FLOOR);
  remember();
  setLevel({ ...old, width, squares, player: squares.findIndex((_, at) => from(at) === old.player) });
}

/** @param {string} format */
async function save(format) {
  /** @type {{text: string, lost: string[]}} */
  const { text, lost } = await ask("convert", { level: toDrawing(stage.level), format });
  download(`level.${format}`, text);
  if (lost.length > 0) throw new Error(`Saved, but ${format.toUpperCase()} cannot hold: ${lost.join(", ")}.`);
}

export function startEditor() {
  modes.edit = {
    keys: "Click, drag or touch to paint. With the board in focus, arrows move, Space paints and U undoes.",
    reset() {
      const { level } = stage;
      [input("width").valueAsNumber, input("height").valueAsNumber] = [level.width, heightOf(level)];
      input("name").value = level.title;
      cursor = Math.min(cursor, level.squares.length - 1);
    },
    scene: () => [stage.level, { cursor }],
    press(key) {
      if (key.length === 1) {
        const next = beside(stage.level, cursor, key);
        if (next >= 0) cursor = next;
        redraw();
      } else if (key === "key  " || key === "key Enter") {
        remember();
        strokeTo(cursor);
      } else if (key.toLowerCase() === "key u") undo();
      else return false;
      return true;
    },
  };
  canvas.addEventListener("pointerdown", (event) => {
    const at = squareAt(stage.level, event);
    if (chosen("mode") !== "edit" || at < 0 || event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    remember();
    strokeTo((cursor = at));
  });
  canvas.addEventListener("pointermove", (event) => {
    const at = squareAt(stage.level, event);
    if (chosen("mode") === "edit" && canvas.hasPointerCapture(event.pointerId) && at >= 0 && at !== cursor) strokeTo(at);
  });
  on("width", "change", resize);
  on("height", "change", resize);
  on("name", "change", () => setLevel({ ...stage.level, title: input("name").value }));
  on("undo-edit", "click", undo);
  on("new", "click", () => {
    remember();
    const rows = ["#########", ...Array(5).fill("#       #"), "#########"];
    setLevel(fromDrawing({ title: "", rows, box_order: [], goal_order: [] }));
  });
  for (const format of ["xsb", "sok", "lab"]) on(`save-${format}`, "click", () => save(format));
}
