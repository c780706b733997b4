// Replays one item after another, and saves the rater's verdicts.

/** @typedef {{item: string, samples: number[][], layout: Record<string, number[][]>}} Replay */
/** @typedef {{position: number | null, done: number, total: number, replay: Replay | null}} Turn */

/** @type {Record<string, string>} */
const RATINGS = { c: "certain", u: "uncertain", s: "skip" };
const MARGIN = 60;
const status = /** @type {HTMLElement} */ (document.getElementById("status"));
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** The turns that were judged on this page. @type {Turn[]} */
const judged = [];
/** Unset while a rating is being saved. @type {Turn | undefined} */
let turn;
let frame = 0;

/** A map from the survey's page onto the canvas. @param {Replay} replay */
function fit({ layout, samples }) {
  const [xs, ys] = [0, 1].map((axis) => {
    const all = [...Object.values(layout).flatMap((edges) => edges[axis]), ...samples.map((sample) => sample[axis + 1])];
    return [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))];
  });
  const scale = Math.min(3, (canvas.width - 2 * MARGIN) / (xs[1] - xs[0]), (canvas.height - 2 * MARGIN) / (ys[1] - ys[0]));
  /** @type {(x: number, y: number) => [number, number]} */
  return (x, y) => [canvas.width / 2 + (x - (xs[0] + xs[1]) / 2) * scale, canvas.height / 2 + (y - (ys[0] + ys[1]) / 2) * scale];
}

/** @param {Replay} replay @param {ReturnType<typeof fit>} place @param {number} time */
function draw({ layout, samples }, place, time) {
  pen.reset();
  Object.assign(pen, { font: "28px system-ui", lineWidth: 2, strokeStyle: "#999" });
  for (const [name, [xs, ys]] of Object.entries(layout)) {
    const [[left, top], [right, bottom]] = [place(xs[0], ys[0]), place(xs[1], ys[1])];
    pen.strokeRect(left, top, right - left, bottom - top);
    pen.fillText(name, left + 6, top + 30);
  }
  const seen = samples.filter((sample) => sample[0] <= time);
  Object.assign(pen, { lineWidth: 3, strokeStyle: "#0072b2" });
  seen.forEach(([, x, y]) => pen.lineTo(...place(x, y)));
  pen.stroke();
  seen.forEach(([, x, y, isPress], at) => {
    if (!isPress && at < seen.length - 1) return;
    pen.fillStyle = isPress ? "#d55e00" : "#000";
    pen.beginPath();
    pen.arc(...place(x, y), isPress ? 14 : 8, 0, 2 * Math.PI);
    pen.fill();
  });
}

/** Plays a turn in real time. @param {Turn} next */
function play(next) {
  const { replay, done, total } = (turn = next);
  cancelAnimationFrame(frame);
  pen.reset();
  status.textContent = replay ? `${done} of ${total} rated. Item: ${replay.item}` : `All ${total} are rated. You can close this page.`;
  if (!replay) return;
  const [place, start, end] = [fit(replay), performance.now(), replay.samples[replay.samples.length - 1][0]];
  const step = () => {
    const time = performance.now() - start;
    draw(replay, place, time);
    if (time <= end) frame = requestAnimationFrame(step);
  };
  step();
}

const playNext = async () => play(await (await fetch("next")).json());

/** @param {Turn} own @param {string} rating */
async function save(own, rating) {
  turn = undefined;
  try {
    const response = await fetch(`${own.position}/${rating}`, { method: "POST" });
    if (!response.ok) throw new Error(await response.text());
    judged.push(own);
    await playNext();
  } catch (error) {
    turn = own;
    status.textContent = `Not saved. ${error}`;
  }
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!turn || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "r") play(turn);
  else if (key === "b") play(judged.pop() ?? turn);
  else if (key in RATINGS && turn.replay) save(turn, RATINGS[key]);
});
await playNext();
