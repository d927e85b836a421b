// The jobs and experiments under the server's folder, refreshed while the page is in sight.

import { ask } from "./api.js";
import { attempt, element, make, table } from "./dom.js";

/**
 * @typedef {{source: string, running: boolean, memory_bytes: number | null, memory_limit: number | null,
 *   disk_bytes: number, disk_limit: number | null}} Facts
 * @typedef {{number: number, title: string, state: string, lower_bound: number | null, best: number | null,
 *   seconds: number | null}} Line
 * @typedef {{name: string, facts: Facts | null, counts: Record<string, number>, levels: Line[],
 *   plots: {caption: string, svg: string}[]}} View
 */

const REFRESH_MILLISECONDS = 2000;
let chosenId = "";
let listed = "";
let shown = "";

/**
 * @param {string} name
 * @param {number | null} used
 * @param {number | null} limit
 */
function gauge(name, used, limit) {
  const size = (/** @type {number} */ bytes) => `${(bytes / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 1 })} MiB`;
  const words = `${name}: ${used === null ? "not in use" : size(used)}${limit === null ? "" : `, of ${size(limit)}`}`;
  return make("label", {}, words, ...(limit ? [make("meter", { max: limit, value: used ?? 0 })] : []));
}

/** @param {View} view */
function show({ name, facts, counts, levels, plots }) {
  const parts = [make("h3", {}, name), make("p", {}, Object.entries(counts).map(([state, count]) => `${count} ${state}`).join(", "))];
  /** @type {HTMLElement[]} */
  const ofJob = !facts ? [] : [
    make("p", {}, `A job on ${facts.source}, ${facts.running ? "running" : "not running"}.`),
    gauge("Memory", facts.memory_bytes, facts.memory_limit),
    gauge("Disk", facts.disk_bytes, facts.disk_limit),
    make("div", { className: "scrolls", tabIndex: 0 }, table(
      ["Level", "Title", "State", "Lower bound", "Best", "Seconds"],
      levels.map((line) => [line.number, line.title, line.state, line.lower_bound, line.best, line.seconds?.toFixed(1) ?? null]),
    )),
  ];
  // As images, so that nothing in a plot can act.
  const figures = plots.map(({ caption, svg }) => {
    const image = make("img", { alt: caption, src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
    return make("figure", {}, image, make("figcaption", {}, caption));
  });
  const scrolled = element("job").querySelector(".scrolls")?.scrollTop ?? 0;
  element("job").replaceChildren(...parts, ...ofJob, make("div", { className: "plots" }, ...figures));
  element("job").querySelector(".scrolls")?.scrollTo(0, scrolled);
}

async function refreshView() {
  const id = chosenId;
  const view = await ask(`jobs/${id}`).catch((error) => ({ name: error.message, facts: null, counts: {}, levels: [], plots: [] }));
  for (const choice of element("jobs").querySelectorAll("button")) choice.ariaCurrent = String(choice.value === chosenId);
  if (id !== chosenId || shown === JSON.stringify(view)) return;
  shown = JSON.stringify(view);
  show(view);
}

/** Says whether the server has a folder of jobs at all. */
async function refresh() {
  /** @type {{id: string, name: string, kind: string}[] | null} */
  const jobs = await ask("jobs");
  if (!jobs) return false;
  element("jobs-section").hidden = false;
  if (listed !== JSON.stringify(jobs)) {
    listed = JSON.stringify(jobs);
    const choices = jobs.map(({ id, name, kind }) => {
      const onclick = () => {
        chosenId = id;
        void attempt(refreshView);
      };
      return make("li", {}, make("button", { value: id, onclick }, `${name} (${kind})`));
    });
    element("jobs").replaceChildren(...(jobs.length > 0 ? choices : [make("li", {}, "There are none in the folder yet.")]));
  }
  chosenId ||= jobs[0]?.id ?? "";
  if (chosenId) await refreshView();
  return true;
}

export async function watchJobs() {
  // A server that is away for a moment, as behind a tunnel, is asked again.
  while (document.hidden || (await refresh().catch(() => true))) {
    await new Promise((wake) => setTimeout(wake, REFRESH_MILLISECONDS));
  }
}
