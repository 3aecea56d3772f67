// Asks for one moment at a time, so that a slow or hidden page skips pictures and never queues them.

import { Card } from "./card.js";

const CARD_LINGER_SECONDS = 0.5; // a face that is lost for a moment keeps its card
const STALLED_SECONDS = 3; // seqfer answers at least once a second
const ARROWS = { up: "↑", down: "↓", left: "←", right: "→" };
const STATES = { waiting: "Waiting for a picture", live: "Live", stalled: "Not responding", ended: "Ended", failed: "Failed" };
const DENSITIES = ["", "tight", "tight tighter", "tight tighter paired"];

const byId = (id) => document.getElementById(id);
const isPerson = (row) => row.status !== "picture";
const cards = new Map();
const drawnMeasures = new Set();

// Undefined once seqfer has stopped.
async function ask(route, options) {
  const timer = setTimeout(setState, STALLED_SECONDS * 1000, "stalled");
  const answer = await fetch(route, options).then((response) => response.json()).catch(() => undefined);
  clearTimeout(timer);
  return answer;
}

function setState(state) {
  if (document.body.dataset.state === state) return;
  document.body.dataset.state = state;
  byId("state").textContent = STATES[state];
}

async function drawPicture({ jpeg, width, height, faces }) {
  const image = new Image();
  image.src = jpeg;
  await image.decode();
  // The canvas has the screen's own pixels, so that labels are sharp and of one size whatever the source.
  const canvas = byId("picture");
  const scale = Math.min(canvas.clientWidth / width, innerHeight / height);
  const [across, down] = [width, height].map((side) => Math.round(side * scale * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.drawImage(image, 0, 0, width * scale, height * scale);
  for (const row of faces) drawFace(pen, row, scale);
}

function drawFace(pen, row, scale) {
  const colour = isPerson(row) ? setup.colours.find(([name]) => name === row.expression)[2] : "#0000";
  const [x, y, width, height] = [row.x, row.y, row.width, row.height].map((pixels) => pixels * scale);
  Object.assign(pen, { strokeStyle: colour, lineWidth: 3, font: "600 16px system-ui, sans-serif" });
  pen.setLineDash(row.status === "ok" ? [] : [8, 6]);
  pen.beginPath();
  pen.roundRect(x, y, width, height, 8);
  pen.stroke();

  const label = isPerson(row) ? `${row.face}  ${row.expression}  ${ARROWS[row.head] ?? ""}`.trim() : "picture";
  const length = pen.measureText(label).width + 20;
  const left = Math.max(0, Math.min(x, pen.canvas.width / devicePixelRatio - length));
  const top = Math.min(y + height + 6, pen.canvas.height / devicePixelRatio - 28);
  pen.fillStyle = "#000c";
  pen.beginPath();
  pen.roundRect(left, top, length, 28, 6);
  pen.fill();
  pen.fillStyle = "#fff";
  pen.fillText(label, left + 10, top + 20);
}

function showCards({ faces, time }) {
  for (const row of faces.filter(isPerson)) {
    if (!cards.has(row.face)) cards.set(row.face, new Card(setup, drawnMeasures, hideMeasure));
    cards.get(row.face).show(row, time);
  }
  for (const [number, card] of cards) if (card.isForgotten(time)) cards.delete(number);
  const shown = [...cards]
    .filter(([, card]) => time - card.lastSeen <= CARD_LINGER_SECONDS)
    .sort(([first], [second]) => first - second)
    .map(([, card]) => card.element);
  const list = byId("faces");
  if (shown.length !== list.children.length || shown.some((card, index) => card !== list.children[index])) {
    list.replaceChildren(...shown);
    fitCards();
  }
  byId("nobody").hidden = shown.length > 0;
}

function showHealth({ time, lag, dropped, late }) {
  const clock = `${Math.floor(time / 60)}:${String(Math.floor(time % 60)).padStart(2, "0")}`;
  const parts = [clock, `lag ${10 * Math.round(lag * 100)} ms`, dropped && `${dropped} dropped`, late && `${late} late`];
  byId("health").textContent = parts.filter(Boolean).join(" · ");
}

// Draws these measures on every card, and offers the others.
function showMeasures() {
  const others = setup.measures.flatMap((measure, at) => (drawnMeasures.has(measure) ? [] : new Option(measure.label, at)));
  byId("add-measure").replaceChildren(Object.assign(new Option("Add a measure…", "", true, true), { hidden: true }), ...others);
  for (const card of cards.values()) card.showMeasures(drawnMeasures);
  fitCards();
}

function hideMeasure(measure) {
  drawnMeasures.delete(measure);
  showMeasures();
}

function fitCards() {
  const aside = document.querySelector("aside");
  for (const density of byId("faces").children.length > 1 ? DENSITIES : DENSITIES.slice(0, 2)) {
    aside.className = density;
    if (aside.scrollHeight <= aside.clientHeight) return;
  }
}

// Gives how the run ended, or undefined if seqfer went without saying.
async function watch() {
  byId("source").textContent = setup.source;
  for (const measure of setup.measures) if (measure.shown) drawnMeasures.add(measure);
  showMeasures();
  byId("add-measure").onchange = ({ target }) => {
    drawnMeasures.add(setup.measures[target.value]);
    showMeasures();
  };
  addEventListener("resize", fitCards);
  for (let after = -1; ; ) {
    const moment = await ask(`moment?after=${after}`);
    if (moment === undefined || moment?.ended) return moment;
    setState(moment ? "live" : "waiting");
    if (!moment) continue;
    await drawPicture(moment);
    showCards(moment);
    showHealth(moment);
    after = moment.frame;
    // A hidden page still asks now and then, or it would miss how the run ended.
    if (document.hidden) await new Promise((wake) => setTimeout(wake, 500));
  }
}

const setup = await ask("setup");
const ending = setup && (await watch());
if (ending) await ask("goodbye", { method: "POST" });
const failure = ending ? ending.failure : "seqfer is no longer running. Its terminal may say why.";
Object.assign(byId("failure"), { textContent: failure, hidden: !failure });
setState(ending?.failure ? "failed" : "ended");
