import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const BINARY = resolve(process.env.CURVESTACK ?? "target/release/curvestack");
const CHROMIUM = process.env.CHROMIUM ?? "/usr/bin/chromium";

export const options = { skip: !process.env.CI && !existsSync(CHROMIUM) && "needs Chromium", timeout: 120e3 };

/** Rows of CSV that has no quoted cell. */
export function rows(text) {
  const [header, ...lines] = text.trim().split("\n").map((line) => line.split(","));
  return lines.map((cells) => Object.fromEntries(header.map((name, at) => [name, cells[at]])));
}

/** A scratch folder and a browser, which last as long as the test. */
export async function sandbox(test) {
  const { chromium } = await import("playwright-core");
  const cwd = mkdtempSync(join(tmpdir(), "curvestack-"));
  const settings = { cwd, env: { ...process.env, CURVESTACK_CACHE: join(cwd, "cache") }, encoding: "utf8", stdio: "pipe" };
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  const page = await browser.newPage({ viewport: { width: 1000, height: 600 } });
  const [errors, requests, servers] = [[], [], []];
  page.on("pageerror", (error) => errors.push(`${error}`));
  page.on("request", (request) => requests.push(request));
  test.after(async () => {
    await browser.close();
    servers.forEach((server) => server.kill("SIGKILL"));
    rmSync(cwd, { recursive: true, maxRetries: 5 });
  });
  return {
    page,
    errors,
    requests,
    path: (file) => join(cwd, file),
    write: (file, text) => writeFileSync(join(cwd, file), text),
    read: (file) => readFileSync(join(cwd, file), "utf8"),
    call: (...words) => execFileSync(BINARY, words, settings),
    /** Starts a server, and answers with its address. */
    async serve(...words) {
      servers.push(spawn(BINARY, words, settings));
      const [line] = await once(createInterface(servers.at(-1).stderr), "line");
      return line.match(/http\S+/)[0];
    },
  };
}
