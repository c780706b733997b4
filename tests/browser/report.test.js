import assert from "node:assert/strict";
import test from "node:test";
import { pathToFileURL } from "node:url";

import { options, sandbox } from "./support.js";

test("the report needs no network, and shows hostile labels as text", options, async (t) => {
  const { page, errors, requests, write, call, path } = await sandbox(t);
  const labels = ["<img src=x onerror=alert(1)>", "</svg><script>alert(2)</script>&amp;"];
  const lines = Array.from({ length: 400 }, (_, row) => {
    const [trial, step] = [Math.floor(row / 10), row % 10];
    return [trial, labels[trial % 2], 16 * step, ((trial * step) % 7) + (trial % 2) * step, 10 * step].join();
  });
  write("data.csv", ["id,label,t,x,y", ...lines].join("\n"));
  write("spec.toml", `[[dataset]]\nname = "d"\nkind = "pointer"\npath = "data.csv"\nlayout = "long"\nid = "id"\nlabel = "label"\ntime = "t"\nchannels = ["x", "y"]`);
  call("run", "spec.toml", "--out", "out");
  page.on("console", (message) => errors.push(message.text()));
  await page.goto(pathToFileURL(path("out/report.html")).href);
  const text = await page.locator("body").textContent();
  assert(labels.every((label) => text.includes(label)));
  assert.equal(await page.locator("img, script").count(), 0);
  assert((await page.locator("svg").count()) >= 8);
  assert.deepEqual([errors, requests.length], [[], 1]);
});
