// Draws a level on the canvas. Each thing has a shape of its own, so nothing rests on colour.

import { element, find } from "./dom.js";
import { heightOf, toDrawing } from "./level.js";

/** @typedef {{walk?: number[], box?: number, letter?: string, dead?: number[], cursor?: number}} Marks */

export const canvas = find("board", HTMLCanvasElement);
const [MIN_SIZE, MAX_SIZE, MAX_PIXELS] = [8, 48, 4096];
let size = MAX_SIZE;

/**
 * The square under the pointer, or -1.
 * @param {import("./level.js").Level} level
 * @param {{clientX: number, clientY: number}} pointer
 */
export function squareAt(level, { clientX, clientY }) {
  const { left, top } = canvas.getBoundingClientRect();
  const [x, y] = [Math.floor((clientX - left) / size), Math.floor((clientY - top) / size)];
  return x >= 0 && x < level.width && y >= 0 && y < heightOf(level) ? y * level.width + x : -1;
}

/**
 * @param {import("./level.js").Level} level
 * @param {Marks} marks
 */
export function draw(level, marks) {
  const pen = prepare(level);
  if (!pen) return;
  const style = getComputedStyle(canvas);
  const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
  const [ink, accent, wall] = [colour("ink"), colour("accent"), colour("wall")];
  /** @type {(at: number) => [number, number]} */
  const corner = (at) => [(at % level.width) * size, Math.floor(at / level.width) * size];
  /** @type {(at: number, inset: number, fill: string, edge: string, rounding?: number) => void} */
  const shape = (at, inset, fill, edge, rounding = 0.08) => {
    const [[x, y], side] = [corner(at), size * (1 - 2 * inset)];
    pen.beginPath();
    pen.roundRect(x + inset * size, y + inset * size, side, side, rounding * side);
    Object.assign(pen, { fillStyle: fill, strokeStyle: edge });
    pen.fill();
    pen.stroke();
  };
  /** @type {(at: number, text: string, fill: string, scale?: number, place?: number) => void} */
  const write = (at, text, fill, scale = 0.5, place = 0.5) => {
    const [x, y] = corner(at);
    Object.assign(pen, { fillStyle: fill, font: `bold ${size * scale}px sans-serif` });
    pen.fillText(text, x + size * place, y + size * place, size * 0.8);
  };

  const quiet = colour("quiet");
  marks.dead?.forEach((at) => write(at, "×", quiet));
  marks.walk?.forEach((at) => shape(at, 0.42, accent, accent, 0.5));
  const [plain, placed] = [colour("box"), colour("placed")];
  level.squares.forEach((square, at) => {
    if (square.wall) {
      pen.fillStyle = wall;
      pen.fillRect(...corner(at), size - 0.5, size - 0.5);
    }
    if (square.goal !== null) shape(at, square.box === null && at !== level.player ? 0.28 : 0.03, "transparent", placed, 0.5);
    if (square.box !== null) {
      const isPlaced = square.box === square.goal;
      shape(at, 0.13, isPlaced ? placed : plain, ink, isPlaced ? 0.3 : 0.05);
      if (at !== marks.box) write(at, square.box > 0 ? String(square.box) : isPlaced ? "✓" : "", "#000");
    }
    if (at === level.player) {
      shape(at, 0.16, accent, ink, 0.5);
      write(at, "@", colour("card"));
    }
    if (square.goal) write(at, String(square.goal), ink, 0.3, 0.84);
  });
  const arrow = "←↑→↓".charAt("lurd".indexOf(marks.letter?.toLowerCase() || "?"));
  write(marks.box ?? -1, arrow, "#000", 0.65);
  if (marks.cursor !== undefined) shape(marks.cursor, 0.03, "transparent", accent);
  reveal(...corner(marks.cursor ?? Math.max(level.player, 0)));
  canvas.dataset.rows = toDrawing(level).rows.join("\n");
}

/** Fits the canvas to the level and the page, and clears it. @param {import("./level.js").Level} level */
function prepare(level) {
  const height = heightOf(level);
  const fitting = Math.min((element("frame").clientWidth - 16) / level.width, (innerHeight * 0.55) / height);
  size = Math.floor(Math.min(Math.max(fitting, MIN_SIZE), MAX_SIZE));
  const scale = Math.min(devicePixelRatio, MAX_PIXELS / (size * Math.max(level.width, height)));
  Object.assign(canvas, { width: level.width * size * scale, height: height * size * scale });
  Object.assign(canvas.style, { width: `${level.width * size}px`, height: `${height * size}px` });
  const pen = canvas.getContext("2d");
  pen?.scale(scale, scale);
  return pen && Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineWidth: Math.max(1, size / 18) });
}

/**
 * Scrolls a large level just so far that this square is in sight.
 * @param {number} x
 * @param {number} y
 */
function reveal(x, y) {
  const frame = element("frame");
  frame.scrollLeft = Math.max(Math.min(frame.scrollLeft, x), x + 2 * size - frame.clientWidth);
  frame.scrollTop = Math.max(Math.min(frame.scrollTop, y), y + 2 * size - frame.clientHeight);
}
