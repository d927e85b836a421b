// A solution: its metrics, its pushes, and the walk before each.

import { button, chosen, download, element, find, make, on } from "./dom.js";
import { Game, isPush, wayOf } from "./game.js";
import { placeOf } from "./level.js";
import { modes, redraw, stage } from "./stage.js";

const METRICS = /** @type {const} */ (["pushes", "moves", "box_lines", "box_changes", "pushing_sessions", "player_lines"]);
const MILLISECONDS_A_PUSH = 300;

let lurd = "";
let game = new Game(stage.level);
/** The number of moves up to and with each push, after a 0. */
let ends = [0];
let timer = 0;

/** @param {import("./api.js").Solution | null} solution */
export function showSolution(solution) {
  pause();
  [lurd, game, ends] = [solution?.lurd ?? "", new Game(stage.level), [0]];
  const items = document.createDocumentFragment();
  const ahead = new Game(stage.level);
  for (const letter of lurd) {
    ahead.step(letter);
    if (!isPush(letter)) continue;
    const before = ends.length - 1;
    ends.push(ahead.moves.length);
    const text = `${wayOf(letter)} from ${placeOf(stage.level, ahead.level.player)}`;
    items.append(make("li", {}, make("button", { tabIndex: -1, onclick: () => seek(before) }, text)));
  }
  element("pushes").replaceChildren(items);
  const figures = METRICS.map((name) => [name.replace("_", " "), String(solution?.[name] ?? "–")]);
  element("metrics").replaceChildren(
    ...figures.map(([name = "", value = ""]) => make("div", {}, make("dt", {}, name), make("dd", {}, value))),
  );
  find("lurd", HTMLTextAreaElement).value = lurd;
  for (const id of ["back", "forward", "autoplay", "copy", "download"]) button(id).disabled = !lurd;
}

/** Goes to just after this many pushes. @param {number} pushes */
function seek(pushes) {
  const made = ends[Math.max(0, Math.min(pushes, ends.length - 1))] ?? 0;
  while (game.moves.length > made) game.undo();
  for (const letter of lurd.slice(game.moves.length, made)) game.step(letter);
  redraw();
}

function pause() {
  clearInterval(timer);
  timer = 0;
  element("autoplay").textContent = "Play";
}

function playOrPause() {
  if (timer) return pause();
  const isAtEnd = () => game.pushes === ends.length - 1;
  if (isAtEnd()) seek(0);
  element("autoplay").textContent = "Pause";
  timer = setInterval(() => (isAtEnd() || chosen("mode") !== "view" ? pause() : seek(game.pushes + 1)), MILLISECONDS_A_PUSH);
}

/** @param {number} pushes */
function step(pushes) {
  pause();
  seek(game.pushes + pushes);
}

function markPush() {
  const list = element("pushes");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const next = list.children[game.pushes];
  if (!(next instanceof HTMLElement)) return;
  next.firstElementChild?.setAttribute("aria-current", "true");
  list.scrollTop = next.offsetTop - list.clientHeight / 2;
}

export function startViewer() {
  modes.view = {
    keys: "Left and right go by pushes. Dots mark the walk to the next push.",
    reset: () => showSolution(null),
    scene() {
      element("position").textContent = lurd ? `Push ${game.pushes} of ${ends.length - 1}` : "No solution yet";
      markPush();
      return [game.level, game.walkOf(lurd.slice(game.moves.length, ends[game.pushes + 1]))];
    },
    press(key) {
      const pushes = { l: -1, r: 1, "key Home": -Infinity, "key End": Infinity }[key];
      if (pushes) step(pushes);
      if (key === "key  ") playOrPause();
      return pushes !== undefined || key === "key  ";
    },
  };
  on("back", "click", () => step(-1));
  on("forward", "click", () => step(1));
  on("autoplay", "click", playOrPause);
  on("copy", "click", () => navigator.clipboard.writeText(lurd));
  on("download", "click", () => download("solution.txt", `${lurd}\n`));
}
