import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import { options, rows, sandbox } from "./support.js";

const STYLE = "<style>body { margin: 0 } body > div { display: flex; height: 400px } span { flex: 1 }</style>";

/** Items of 400 pixels' height, each with five options of 200 pixels' width. */
function questionnaire(collector, items, attributes) {
  const choices = [1, 2, 3, 4, 5].map((option) => `<span data-option="${option}"></span>`).join("");
  const script = `<script src="${collector}tracker.js" data-participant="p1" ${attributes}></script>`;
  return `<!doctype html>${STYLE}${script}${items.map((item) => `<div data-item="${item}">${choices}</div>`).join("")}<input>`;
}

/** Serves pages on an origin of their own, beside a collector that allows it. */
async function site(t, serve, pages) {
  const server = createServer((request, response) => response.setHeader("content-type", "text/html").end(pages(collector)[request.url]));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const collector = await serve("collect", "--db", "events.db", "--listen", "127.0.0.1:0", "--allow-origin", origin);
  return [origin, collector];
}

async function until(condition) {
  while (!(await condition())) await sleep(200);
}

/** Glides to a point, rests, and clicks. */
async function answer(page, x, y) {
  await page.mouse.move(x, y, { steps: 8 });
  await sleep(250);
  await page.mouse.down();
  await page.mouse.up();
}

test("a scripted respondent's behaviours reach the features, and can be rated", options, async (t) => {
  const { page, errors, requests, serve, call, write, read } = await sandbox(t);
  const [origin, collector] = await site(t, serve, (collector) => ({
    "/secret-address": questionnaire(collector, ["q1", "q2", "q3"], ""),
    "/two": questionnaire(collector, ["q4"], 'data-consent="true"'),
  }));
  const events = () => rows(call("export", "events.db"));
  await page.goto(`${origin}/secret-address`);
  await answer(page, 900, 100);
  await sleep(1200);
  assert(requests.every((request) => request.method() === "GET"));
  assert(gzipSync(await (await fetch(`${collector}tracker.js`)).text()).length < 5000);

  await page.evaluate("curvestack.consent()");
  await answer(page, 100, 200);
  await answer(page, 300, 500);
  await answer(page, 700, 500); // Corrects q2.
  await page.context().setOffline(true);
  await answer(page, 500, 200); // Goes back to q1, and changes it.
  await sleep(1500);
  await page.context().setOffline(false);
  await page.mouse.move(700, 500, { steps: 8 }); // Looks at q2 again, and leaves it as it is.
  await sleep(250);
  await page.mouse.wheel(0, 620);
  await sleep(400);
  await answer(page, 900, 400);
  await page.locator("input").fill("secret words");
  await page.goto(`${origin}/two`);
  await answer(page, 300, 200);
  await until(() => events().filter((event) => event.type === "release").length === 6);

  for (const visit of new Set(events().map((event) => event.visit))) {
    assert(events().filter((event) => event.visit === visit).every((event, at) => event.n === `${at}`));
  }
  const posts = requests.filter((request) => request.method() === "POST");
  assert(posts.every((request) => !JSON.stringify([request.postData(), request.headers()]).includes("secret")));
  write("spec.toml", `[[dataset]]\nname = "d"\nkind = "survey"\nlayout = "collector"\npath = "events.db"\nratings = "ratings.csv"\noptions = 5`);
  call("features", "spec.toml", "--out", "out");
  const items = rows(read("out/d/items.csv"));
  const column = (name) => items.map((item) => item[name]).join(" ");
  assert.deepEqual(["item", "revisits", "corrections_within", "corrections_between"].map(column), ["q1 q2 q3 q4", "0 1 0 0", "0 1 0 0", "1 0 0 0"]);
  assert.equal(events().filter((event) => event.type === "press").map((event) => event.option).join(" "), "1 2 4 3 5 2");
  assert(events().some((event) => event.type === "scroll" && event.item === "q3"));

  for (const [keys, done] of [["cu", 0], ["sc", 2]]) {
    await page.goto(await serve("rate", "spec.toml", "--rater", "one"));
    for (const [at, key] of [...keys].entries()) {
      await page.getByText(`${done + at} of 4 rated`).waitFor();
      await page.keyboard.press(key);
    }
    await page.getByText(done ? "All 4 are rated" : "2 of 4 rated").waitFor();
  }
  const ratings = rows(read("ratings.csv"));
  assert.deepEqual(ratings.map((row) => row.rating), ["certain", "uncertain", "skip", "certain"]);
  assert.deepEqual(ratings.map((row) => row.item).sort(), ["q1", "q2", "q3", "q4"]);
  assert.deepEqual(errors, []);
});

test("the presets find items and options, and a backlog outlasts its page", options, async (t) => {
  const { page, errors, serve, call } = await sandbox(t);
  const tag = (collector, preset) => `<script src="${collector}tracker.js" data-preset="${preset}" data-consent="true"></script>`;
  const [origin] = await site(t, serve, (collector) => ({
    "/lime": `${tag(collector, "limesurvey")}<div class="question-container" id="question7"><li class="answer-item">no<li class="answer-item">yes</div>`,
    "/qualtrics": `${tag(collector, "qualtrics")}<div class="QuestionOuter" id="QID3"><li class="Selection">yes<li class="Selection">no</div>`,
  }));
  await page.route("**/v1/events", (route) => route.fulfill({ status: 503 }));
  for (const path of ["/lime", "/qualtrics"]) {
    await page.goto(origin + path);
    await page.getByText("yes").click();
  }
  await page.unroute("**/v1/events");
  const presses = () => rows(call("export", "events.db")).filter((event) => event.type === "press");
  await until(() => presses().length === 2);
  assert.deepEqual(presses().map(({ page, item, option }) => [page, item, option].join()), ["1,question7,2", "2,QID3,1"]);
  assert.deepEqual(errors, []);
});

test("the demo leads to features", options, async (t) => {
  const { page, errors, serve, call, write, read } = await sandbox(t);
  await page.goto(await serve("collect", "--demo", "--listen", "127.0.0.1:0"));
  await page.getByText("I agree").click();
  const box = await page.getByText("Mostly").first().boundingBox();
  await answer(page, box.x + 50, box.y + 20);
  await until(() => call("export", "demo.db").includes("release"));
  write("demo.toml", call("init", "demo.db"));
  call("features", "demo.toml");
  assert.deepEqual([rows(read("results/demo/demo/items.csv"))[0].item, errors], ["q1", []]);
});
