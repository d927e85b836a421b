// A server with a private home folder, and headless Chromium to visit it.
//
// `SOKODEEP` names the program; it is target/debug/sokodeep by default.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
const program = resolve(process.env.SOKODEEP ?? join(root, "target/debug/sokodeep"));

export const deepLevels = join(root, "levels/deep.xsb");

let browser;
before(async () => {
  browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
});
after(() => browser?.close());

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const paths = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  return paths.find(existsSync) ?? assert.fail("these tests need chromium on the PATH");
}

/** A temporary folder, and the commands that run in it. */
class Sandbox {
  folder = mkdtempSync(join(tmpdir(), "sokodeep-browser-"));
  #children = [];

  start(...args) {
    const home = join(this.folder, "home");
    const env = { ...process.env, HOME: home, XDG_CACHE_HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home };
    const child = spawn(program, args, { cwd: this.folder, env, stdio: ["ignore", "pipe", "inherit"] });
    this.#children.push({ child, ended: once(child, "close") });
    return child;
  }

  /** Starts the server, which shows the jobs in `jobs`, and returns its address. */
  async serve() {
    mkdirSync(join(this.folder, "jobs"));
    const server = this.start("serve", "--port", "0", "--jobs", "jobs");
    for await (const line of createInterface(server.stdout)) {
      const address = line.match(/http:\/\/127\.0\.0\.1:\d+\//);
      if (address) return address[0];
    }
    assert.fail("the server ended without printing its address");
  }

  async remove() {
    for (const { child } of this.#children) child.kill("SIGKILL");
    await Promise.allSettled(this.#children.map(({ ended }) => ended));
    rmSync(this.folder, { recursive: true });
  }
}

/** A test on a fresh server's page. It also fails on a console error, such as a breach of the page's policy. */
export function pageTest(name, body) {
  test(name, async (t) => {
    const sandbox = new Sandbox();
    const page = await browser.newPage();
    t.after(() => page.close().finally(() => sandbox.remove()));
    const address = await sandbox.serve();
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.stack));
    try {
      await page.goto(address);
      await page.waitForSelector("#levels option", { state: "attached" });
      await body(page, sandbox);
    } finally {
      assert.deepEqual(faults, []);
    }
  });
}

/** Waits until the element's text matches. */
export async function expectText(page, selector, pattern) {
  const element = page.locator(selector);
  try {
    await element.filter({ hasText: pattern }).waitFor();
  } catch (error) {
    assert.match(await element.textContent(), pattern);
    throw error;
  }
}

/** Waits until the board shows these rows. */
export async function expectBoard(page, rows) {
  try {
    await page.waitForSelector(`#board[data-rows="${rows.join("\\a ")}"]`);
  } catch (error) {
    assert.deepEqual(await boardRows(page), rows);
    throw error;
  }
}

export async function boardRows(page) {
  return (await page.getAttribute("#board", "data-rows")).split("\n");
}

export async function paste(page, rows, title = "Pasted") {
  await page.fill("#paste", [...rows, `Title: ${title}`].join("\n"));
  await page.click("#load");
  await expectBoard(page, rows);
}

export function choose(page, group, value) {
  return page.check(`input[name=${group}][value=${value}]`);
}
