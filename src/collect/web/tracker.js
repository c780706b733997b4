// Records pointer movement for curvestack. It reads no keys, no typed text and no address.
(() => {
  "use strict";
  /** @typedef {Record<string, string | number | undefined>} Fields */
  /** @typedef {{participant?: string, page?: string}} Names */
  /** @typedef {{participant: string, visit: string, page: string, began: number}} Visit */

  const script = document.currentScript;
  if (!(script instanceof HTMLScriptElement) || "curvestack" in window) return;
  const settings = script.dataset;
  const endpoint = new URL("v1/events", script.src).href;

  /** The selectors of items and of options. @type {Record<string, string[]>} */
  const PRESETS = {
    limesurvey: ["tr.answers-list, .question-container", ".answer-item"],
    qualtrics: ["tr.ChoiceRow, .QuestionOuter, section.question", "li.Selection, .ChoiceRow > td, .choice"],
  };
  const preset = PRESETS[settings.preset ?? ""] ?? ["[data-item]", "[data-option]"];
  const [ITEMS, OPTIONS] = [settings.items ?? preset[0], settings.options ?? preset[1]];
  // Browsers let 64 kB outlive a page. The backlog is about 20 minutes of a 1000 Hz mouse.
  const [BATCH_EVENTS, KEEPALIVE_BYTES, BACKLOG_BYTES] = [250, 60e3, 100e6];

  /** @type {Visit | undefined} */
  let visit;
  /** @type {Fields[]} */
  let events = [];
  /** Batches that the server has not acknowledged, oldest first. @type {string[]} */
  let backlog = [];
  /** The pointer's last position in the window. @type {number[] | undefined} */
  let last;
  /** The last layout that was sent of each item and option. @type {Map<string, string>} */
  const placed = new Map();
  let [count, origin, failures, nextTry, isSending] = [0, 0, 0, 0, false];

  /** Runs a job so that no failure reaches the survey. @template T @param {() => T} job */
  function safely(job) {
    try {
      return job();
    } catch {
      return undefined;
    }
  }

  /** @param {string} key */
  const recall = (key) => safely(() => sessionStorage.getItem(`curvestack.${key}`));
  /** @param {string} key @param {string} value */
  const keep = (key, value) => safely(() => sessionStorage.setItem(`curvestack.${key}`, value));
  const randomName = () => Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");
  /** @param {number} value */
  const round = (value) => Math.round(value * 10) / 10;
  /** A name that the server accepts. @param {string} name */
  const tidy = (name) => String(name).replace(/\p{Cc}/gu, " ").slice(0, 66);

  /** The item and the option that an element lies in. @param {EventTarget | null} target */
  function locate(target) {
    const item = target instanceof Element && target.closest(ITEMS);
    if (!item) return {};
    const option = target.closest(OPTIONS);
    /** @param {Element} element @param {ParentNode} parent @param {string} selector */
    const position = (element, parent, selector) => `${[...parent.querySelectorAll(selector)].indexOf(element) + 1}`;
    return {
      item: tidy(item.getAttribute("data-item") || item.id || `${visit?.page}.${position(item, document, ITEMS)}`),
      option: option && item.contains(option) ? tidy(option.getAttribute("data-option") || position(option, item, OPTIONS)) : undefined,
    };
  }

  /** @param {string} type @param {Fields} fields */
  function record(type, fields, time = performance.now()) {
    events.push({ n: count++, type, t: round(Math.max(time - origin, 0)), ...fields });
    if (events.length >= BATCH_EVENTS) seal();
  }

  function seal() {
    const hasRoom = backlog.reduce((bytes, body) => bytes + body.length, 0) < BACKLOG_BYTES;
    if (events.length && hasRoom) backlog.push(JSON.stringify({ ...visit, events }));
    events = [];
  }

  /** Records the items and options that are new or have moved. */
  function survey() {
    for (const element of document.querySelectorAll(`${ITEMS}, ${OPTIONS}`)) {
      const [box, names] = [element.getBoundingClientRect(), locate(element)];
      const [x, y, width, height] = [box.x + scrollX, box.y + scrollY, box.width, box.height].map(Math.round);
      const [key, edges] = [JSON.stringify(names), [x, y, width, height].join()];
      if (names.item && width && placed.get(key) !== edges) record("rectangle", { x, y, width, height, ...names });
      placed.set(key, edges);
    }
  }

  /** Sends one batch. Answers whether it needs no second try. @param {string} body */
  async function post(body, keepalive = false) {
    const signal = keepalive ? null : AbortSignal.timeout?.(30e3);
    const request = fetch(endpoint, { method: "POST", body, keepalive, signal, credentials: "omit", referrerPolicy: "no-referrer" });
    const status = await request.then((response) => response.status, () => 0);
    const isSettled = [204, 400, 410, 413].includes(status);
    if (isSettled) backlog = backlog.filter((other) => other !== body);
    return isSettled;
  }

  async function send() {
    if (isSending || performance.now() < nextTry) return;
    isSending = true;
    seal();
    while (backlog.length && (await post(backlog[0]))) failures = 0;
    nextTry = backlog.length ? performance.now() + Math.min(2 ** failures++, 30) * 1000 * Math.random() : 0;
    if (!backlog.length) keep("backlog", "[]");
    isSending = false;
  }

  /** Sends what may outlive the page, and leaves all of it for the next page to send again. */
  function flush() {
    seal();
    // Where the storage is too small, it takes the oldest half, or quarter, and so on.
    for (let size = backlog.length; size > 0; size >>= 1) {
      const text = JSON.stringify(backlog.slice(0, size));
      keep("backlog", text);
      if (recall("backlog") === text) break;
    }
    let room = KEEPALIVE_BYTES;
    for (const body of [...backlog].reverse()) if ((room -= body.length) > 0) post(body, true);
  }

  /** @param {string} type @param {(event: any) => void} listener */
  const on = (type, listener) => addEventListener(type, (event) => visit && safely(() => listener(event)), { capture: true, passive: true });
  const noteWindow = () => record("resize", { width: innerWidth, height: innerHeight });

  for (const [name, type] of [["pointermove", "move"], ["pointerdown", "press"], ["pointerup", "release"]]) {
    on(name, (/** @type {PointerEvent} */ event) => {
      last = [event.clientX, event.clientY];
      record(type, { x: round(event.pageX), y: round(event.pageY), pointer: event.pointerType, ...locate(event.target) }, event.timeStamp);
    });
  }
  on("scroll", () => record("scroll", last ? { x: round(last[0] + scrollX), y: round(last[1] + scrollY), ...locate(document.elementFromPoint(last[0], last[1])) } : {}));
  on("resize", noteWindow);
  on("pagehide", flush);
  on("visibilitychange", () => {
    record(document.visibilityState, {});
    if (document.hidden) flush();
  });
  on("online", () => {
    nextTry = 0;
    send();
  });
  setInterval(() => {
    if (!visit) return;
    safely(survey);
    send();
  }, 1000);

  /** Starts recording. Where a survey turns the page without loading one, call it again. @param {Names} [names] */
  function consent(names = {}) {
    const participant = tidy(names.participant || settings.participant || recall("participant") || randomName());
    const pages = Number(recall("pages")) + 1;
    keep("participant", participant);
    keep("pages", `${pages}`);
    if (visit) seal();
    else backlog = JSON.parse(recall("backlog") || "[]");
    [count, origin] = [0, performance.now()];
    visit = { participant, visit: randomName(), page: tidy(names.page || settings.page || `${pages}`), began: Date.now() };
    placed.clear();
    noteWindow();
    survey();
  }

  /** Stops recording, and drops what was not yet sent. */
  function withdraw() {
    [visit, events, backlog] = [undefined, [], []];
    keep("backlog", "[]");
  }

  Object.assign(window, { curvestack: { consent: (/** @type {Names} */ names) => safely(() => consent(names)), withdraw } });
  if (settings.consent === "true") safely(consent);
})();
