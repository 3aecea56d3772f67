// Shows one face at a time, and the next only once seqfer has said that the answer is on disk.

import { byId, Form } from "./form.js";

const STOPPED = "seqfer has stopped. Start it again, and open the new address that it prints.";
const ALREADY_SAVED = "This is your saved answer. Change it if you like; Enter saves and goes on.";
const OVERTAKEN = "You had already rated that face in another tab, and that answer stays.";
const [photo, clip] = [byId("photo"), byId("clip")];
let form;
let state = {};
let address;
const waiting = [];

const tell = (text) => (byId("notice").textContent = text);
const isBusy = () => document.body.dataset.state === "busy";
const act = (action) => (isBusy() ? waiting.push(action) : action());

async function ask(route, options) {
  const response = await fetch(route, options).catch(() => Promise.reject(new Error(STOPPED)));
  if (!response.ok) throw new Error(await response.text());
  return response;
}
const get = async (route) => (await ask(route)).json();
const post = async (route, value) => (await ask(route, { method: "POST", body: JSON.stringify(value) })).json();

async function showPicture(face) {
  // As a blob, because Safari plays a video's address only from a server that sends ranges.
  const blob = face && (await (await ask(`picture?face=${face}`)).blob());
  URL.revokeObjectURL(address);
  address = blob && URL.createObjectURL(blob);
  const shown = blob && (blob.type.startsWith("video") ? clip : photo);
  clip.pause();
  for (const element of [photo, clip]) element.hidden = element !== shown;
  if (!shown) return;
  await new Promise((loaded, failed) => {
    shown.onload = shown.onloadedmetadata = loaded;
    shown.onerror = () => failed(new Error("This browser cannot show the face. Try Firefox or Chrome."));
    shown.src = address;
  });
}

async function show(next) {
  const changed = next.face !== state.face;
  // No answer can be given for a face until it is in view.
  state = { ...next, face: changed ? undefined : next.face };
  Object.assign(byId("bar"), { max: next.of, value: next.done });
  byId("count").textContent = `${next.done.toLocaleString("en")} of ${next.of.toLocaleString("en")} rated`;
  if (changed) form.answer = next.answer;
  if (changed) await showPicture(next.face);
  state = next;
  tell(next.overtaken ? OVERTAKEN : next.answer ? ALREADY_SAVED : "");
}

// One step at a time. Keys that are typed meanwhile wait for it.
async function step(work, doing = "", failure = "") {
  document.body.dataset.state = "busy";
  byId("working").textContent = doing;
  try {
    await show(await work());
  } catch (error) {
    waiting.length = 0; // they were meant for the next face
    tell(`${state.face === undefined ? "" : failure}${error.message}`);
  }
  if (state.face === undefined) photo.hidden = clip.hidden = true;
  byId("finished").hidden = state.face !== null;
  byId("questions").disabled = byId("save").disabled = !state.face;
  byId("back").disabled = !state.previous;
  byId("pause").disabled = clip.hidden;
  document.body.dataset.state = state.face === null ? "finished" : "ready";
  while (waiting.length && !isBusy()) {
    const action = waiting.shift();
    if (action !== save) action();
    else if (state.face) {
      // A key pressed too soon must not save an answer for a face that nobody has seen.
      waiting.length = 0;
      tell("This face has only just appeared. Check your answer, and press Enter again.");
    }
  }
}

function save() {
  if (!state.face || tell(form.lack)) return;
  step(() => post(`answer?face=${state.face}${state.answer ? "&replace=yes" : ""}`, form.answer), "Saving…", "Not saved: ");
}

function back() {
  if (state.previous) step(() => get(`state?face=${state.previous}`), "Going back…");
}

function pause() {
  if (!clip.hidden) clip[clip.paused ? "play" : "pause"]();
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // What Tab has reached keeps its usual keys.
  if (event.target.matches("button, input") && event.key === " ") return;
  if (event.target.matches("button") && event.key === "Enter") return;
  const action = { Enter: save, Backspace: back, " ": pause }[event.key] ?? form.actionOf(event);
  if (action) event.preventDefault();
  if (action && !event.repeat) act(action);
}

await step(async () => {
  const setup = await get("setup");
  [byId("rater").textContent, byId("file").textContent] = [setup.rater, setup.file];
  form = new Form(setup);
  return get("state");
});
for (const [id, action] of Object.entries({ save, back, pause })) {
  byId(id).addEventListener("click", () => {
    document.activeElement.blur(); // or Enter would press it again
    act(action);
  });
}
addEventListener("keydown", press);
// Another tab may have moved on meanwhile.
addEventListener("focus", async () => {
  const [before, now] = [state, await get("state").catch(() => state)];
  if (!isBusy() && state === before && !state.answer && now.done !== state.done) step(() => now);
});
