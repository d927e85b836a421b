import assert from "node:assert/strict";

import { boardRows, choose, deepLevels, expectBoard, expectText, pageTest, paste } from "./harness.js";

const corridor = (row) => ["########", row, "########"];
const START = corridor("#@ $  .#");
const END = corridor("#    @*#");

pageTest("a pasted level is solved and stepped through", async (page) => {
  await paste(page, START);
  await page.click("#solve");
  await expectText(page, "#run-status", /^Optimal/);
  assert.equal(await page.locator("#pushes li").count(), 3);
  assert.equal(await page.inputValue("#lurd"), "rRRR");
  assert.deepEqual(await page.locator("#metrics dd").allTextContents(), ["3", "4", "1", "1", "1", "1"]);

  await page.click("#forward");
  await expectBoard(page, corridor("#  @$ .#"));
  await page.click("#back");
  await expectBoard(page, START);
  await page.locator("#board").press("ArrowRight");
  await expectBoard(page, corridor("#  @$ .#"));
  await page.click("#autoplay");
  await expectBoard(page, END);
});

/** Drags a tool from one [column, row] to another. */
async function paint(page, tool, from, to = from) {
  await choose(page, "tool", tool);
  const rows = await boardRows(page);
  await page.locator("#board").scrollIntoViewIfNeeded();
  const { x, y, width, height } = await page.locator("#board").boundingBox();
  const moveTo = ([column, row]) =>
    page.mouse.move(x + ((column + 0.5) * width) / rows[0].length, y + ((row + 0.5) * height) / rows.length);
  await moveTo(from);
  await page.mouse.down();
  await moveTo(to);
  await page.mouse.up();
}

pageTest("a painted level is checked as it grows, and solved", async (page) => {
  await choose(page, "mode", "edit");
  await page.click("#new");
  await paint(page, "wall", [2, 4], [6, 4]);
  await paint(page, "player", [1, 2]);
  await paint(page, "box", [3, 2]);
  await expectText(page, "#validity", /^Not valid.*goal/);
  await paint(page, "goal", [5, 2]);
  await expectBoard(page, ["#########", "#       #", "#@ $ .  #", "#       #", "# ##### #", "#       #", "#########"]);
  await page.click("#solve");
  await expectText(page, "#run-status", /^Optimal/);
  assert.equal(await page.locator("#pushes li").count(), 2);
});

pageTest("a hard search outlives a reload, and can be stopped", async (page) => {
  await page.setInputFiles("#file", deepLevels);
  await expectText(page, "#levels", /Two Lofts/);
  await page.selectOption("#levels", { index: 2 });
  await expectText(page, "#title", /Two Lofts/);
  const rows = await boardRows(page);
  await page.selectOption("#objective", "moves");
  await page.click("#solve");
  await expectText(page, "#run-status", /searching/i);

  await page.reload();
  await expectText(page, "#run-status", /searching/i);
  await expectBoard(page, rows);
  await page.click("#stop");
  await expectText(page, "#run-status", /stopped/i);
  assert.ok(await page.isEnabled("#solve"));
});

pageTest("a title full of markup stays text", async (page) => {
  const title = `<img src=x onerror=alert(1)></option><script>alert("2")</script> &amp; <b>`;
  await paste(page, START, title);
  await page.click("#solve");
  await expectText(page, "#run-status", /^Optimal/);
  assert.equal(await page.textContent("#title"), title);
  assert.ok((await page.textContent("#levels")).includes(title));
  assert.equal(await page.locator("img[src=x], #title *, #levels option *").count(), 0);
});

pageTest("a running job shows its plots", async (page, sandbox) => {
  sandbox.start("solve", deepLevels, ..."--level 3 --objective moves --threads 1 --quiet --job jobs/lofts".split(" "));
  await page.locator("#jobs button", { hasText: "lofts" }).click();
  await expectText(page, "#job", /Two Lofts/);
  await expectText(page, "#job", /, running/);
  await page.locator("#job img").first().evaluate((plot) => plot.decode());
});

pageTest("a level is played by hand, with undo and a hint", async (page) => {
  await paste(page, START);
  await choose(page, "mode", "play");
  // The click on the mode has left the keys to the board.
  const stepRight = () => page.keyboard.press("ArrowRight");
  await stepRight();
  await stepRight();
  await expectBoard(page, corridor("#  @$ .#"));
  await page.click("#undo");
  await expectBoard(page, corridor("# @$  .#"));
  await page.click("#hint");
  await expectText(page, "#play-status", /right/i);
  for (let push = 0; push < 3; push++) await stepRight();
  await expectBoard(page, END);
  await expectText(page, "#play-status", /solved/i);
});

pageTest("an open level is solved as it is drawn, and its verdict goes with it", async (page) => {
  await page.fill("#paste", ["#####", "#@ --", "#. $-", "#####"].join("\n"));
  await page.click("#load");
  await expectText(page, "#validity", /has a gap/);
  await page.click("#solve");
  await expectText(page, "#run-status", /^Optimal: the fewest pushes are 2/);
  await paste(page, START);
  assert.equal(await page.textContent("#run-status"), "");
});
