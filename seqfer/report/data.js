// The result as page.py packed it, and look-ups in it. The scripts are joined into one module, in page.html's order.

const $ = (selector, within = document) => within.querySelector(selector);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const percent = (share) => `${Math.round(share * 100)}%`;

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
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  for (let at = rowBytes; at < bytes.length; at++) bytes[at] += bytes[at - rowBytes];
  return new globalThis[`${kind}Array`](bytes.buffer);
}

const data = JSON.parse($("#data").textContent);
await Promise.all(
  [data, ...data.faces].flatMap((holder) =>
    Object.entries(holder).map(async ([key, value]) => value?.deflated && (holder[key] = await unpack(value))),
  ),
);
const { edges, faces, classes, episodes } = data;
const lastFrame = edges.length - 2;
const duration = edges.at(-1);
const classNamed = new Map(classes.map((each) => [each.name, each]));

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

// Where the face's columns hold this frame, or -1 if the face is not seen in it.
function rowOf(face, frame) {
  const row = lastUpTo(face.frames, frame);
  return face.frames[row] === frame ? row : -1;
}

function clock(time, decimals = 2) {
  const rounded = Number(time.toFixed(decimals));
  const seconds = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${seconds}`;
}
