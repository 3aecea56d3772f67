// The result as page.py packed it, and look-ups in it. The scripts are joined into one module, in page.html's order.

const $ = (selector, within = document) => within.querySelector(selector);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const percent = (share) => `${Math.round(share * 100)}%`;
const spoken = (value) => value.replaceAll("_", " ");

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function unpack({ kind, rowBytes, deflated }) {
  const text = atob(deflated);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const changes = new Uint8Array(await new Response(stream).arrayBuffer());
  const bytes = new Uint8Array(changes.length);
  for (let place = 0, from = 0; place < rowBytes; place++)
    for (let at = place, byte = 0; at < bytes.length; at += rowBytes) bytes[at] = byte = (byte + changes[from++]) & 255;
  return new globalThis[`${kind}Array`](bytes.buffer);
}

const data = JSON.parse($("#data").textContent);
await Promise.all(
  [data, ...data.pictures, ...data.faces.flatMap((face) => [face, face.measures])].flatMap((holder) =>
    Object.entries(holder).map(async ([key, value]) => value?.deflated && (holder[key] = await unpack(value))),
  ),
);
const { edges, faces, classes, measures } = data;
const lastFrame = edges.length - 2;
const duration = edges.at(-1);
const faceNumbered = new Map(faces.map((face) => [face.number, face]));
const darkTheme = matchMedia("(prefers-color-scheme: dark)");

// A model need not have the class `neutral`, but a deleted episode always becomes that.
const NEUTRAL = classes.find(({ name }) => name === "neutral") ?? { name: "neutral", light: "#b4b9c0", dark: "#b4b9c0", ink: "#000" };
const labels = [...new Set([...classes, NEUTRAL])];
const labelNamed = new Map(labels.map((label) => [label.name, label]));
const colourOf = (label) => (darkTheme.matches ? label.dark : label.light);
const cssColour = ({ light, dark }) => `light-dark(${light}, ${dark})`;

// The index of the last of the sorted values that is not above `value`, or -1.
function lastUpTo(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

// Players round their times, so a moment just before a frame counts as that frame.
const frameAt = (time) => clamp(lastUpTo(edges, time + 2e-4), 0, lastFrame);
const endOf = (frame) => data.earlyEnds[frame] ?? edges[frame + 1];

// Where the face's columns hold this frame, or -1 if the face is not seen in it.
function rowOf(face, frame) {
  const row = face ? lastUpTo(face.frames, frame) : -1;
  return face?.frames[row] === frame ? row : -1;
}

// The face's rows from the frame `first` to the frame `last`, as a start and a stop.
const rowsIn = (face, first, last) => [first - 1, last].map((frame) => lastUpTo(face.frames, frame) + 1);
const doubtAt = (face, row) => data.doubts[data.statuses[face.status[row]]];

// The unbroken runs of one value in a face's column: each one's value, frames and times.
function runsOf({ frames }, values) {
  const runs = [];
  for (let row = 0, first = 0; row < frames.length; row++) {
    const last = frames[row];
    if (values[row + 1] === values[row] && frames[row + 1] === last + 1 && !(last in data.earlyEnds)) continue;
    runs.push({ value: values[row], first: frames[first], last, start: edges[frames[first]], stop: endOf(last) });
    first = row + 1;
  }
  return runs;
}

// A measure's value in words, or "" where it is unknown.
function readout(measure, face, row) {
  const value = face?.measures[measures.indexOf(measure)][row] ?? data.unknown;
  if (value === data.unknown) return "";
  if (measure.kind === "number") return (value / 10 ** measure.decimals).toFixed(measure.decimals);
  return spoken((measure.kind === "flag" ? ["no", "yes"] : measure.states)[value]);
}

function clock(time, decimals = 2) {
  const rounded = Number(time.toFixed(decimals));
  const seconds = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${seconds}`;
}

// Sizes a canvas to the screen's own pixels, which clears it, and gives a pen that draws in the page's.
function penFor(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  [canvas.width, canvas.height] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

// What a menu of actions shows while it is shut.
const placeholder = (text) => element("option", { value: "", selected: true, disabled: true, hidden: true }, text);

// Scrolls only the item's own list: on a narrow page, scrollIntoView would take the video out of sight.
function reveal(item) {
  const list = item?.parentElement;
  if (list) list.scrollTop = clamp(list.scrollTop, item.offsetTop + item.offsetHeight - list.clientHeight, item.offsetTop);
}
