// Draws the faces over the picture.

// The first and last of the 68 points in the jaw, brows, nose, eyes and lips, and whether the line closes.
const OUTLINES = [[0, 16], [17, 21], [22, 26], [27, 30], [31, 35], [36, 41, true], [42, 47, true], [48, 59, true], [60, 67, true]];
const CAPTION = { light: "#16181dcc", dark: "#16181dcc", ink: "#fff" };
const snapshotFrames = data.snapshots.map(([frame]) => frame);
const stage = $("#stage canvas");
let stagedFrame = 0;
$("#stage").style.setProperty("--shape", data.size[0] / data.size[1]);

function drawStage(player, chosen) {
  const pen = penFor(stage);
  const snapshot = player.hasVideo ? -1 : snapshotFor(chosen, player.frame);
  const image = $("#snapshot");
  image.hidden = snapshot < 0;
  if (snapshot >= 0 && image.dataset.index !== `${snapshot}`) [image.dataset.index, image.src] = [snapshot, data.snapshots[snapshot][1]];
  // The points have to match the picture.
  stagedFrame = snapshotFrames[snapshot] ?? player.frame;
  for (const picture of data.pictures) {
    const row = rowOf(picture, stagedFrame);
    if (row >= 0) drawLabel(pen, "picture", CAPTION, boxOf(picture, row));
  }
  // The chosen face's label goes on top.
  for (const face of faces.toSorted((one, other) => (one === chosen) - (other === chosen))) {
    const row = rowOf(face, stagedFrame);
    if (row >= 0) drawFace(pen, face, row, face === chosen && faces.length > 1);
  }
  if (stagedFrame !== player.frame) drawLabel(pen, `snapshot at ${clock(edges[stagedFrame])}`, CAPTION, [6, 28, 0, 0]);
  else if (snapshot < 0 && !player.hasVideo && snapshotFrames.length) drawLabel(pen, "no snapshot of this stretch", CAPTION, [6, 28, 0, 0]);
}

// The index of the nearest snapshot in which the face shows what it does in this frame, without a change between; or -1.
function snapshotFor(face, frame) {
  const runs = face?.modelRuns ?? [];
  const run = runs.find(({ first, last }) => first <= frame && frame <= last);
  const fits = (other) => (run ? run.first <= other && other <= run.last : !runs.some(({ first, last }) => first <= Math.max(frame, other) && last >= Math.min(frame, other)));
  const before = lastUpTo(snapshotFrames, frame);
  const distance = (index) => Math.abs(snapshotFrames[index] - frame);
  return [before, before + 1].filter((index) => index in snapshotFrames && fits(snapshotFrames[index])).sort((one, other) => distance(one) - distance(other))[0] ?? -1;
}

function boxOf({ boxes }, row) {
  const [width, height] = [stage.clientWidth, stage.clientHeight];
  return [width, height, width, height].map((side, at) => (boxes[4 * row + at] / data.boxSteps) * side);
}

// The points end at the brows, so the head reaches further than their box.
const headOf = ([x, y, width, height]) => [x - width / 8, y - height / 8, width * 1.25, height * 1.25];

function faceUnder({ offsetX, offsetY }) {
  return faces.find((face) => {
    const row = rowOf(face, stagedFrame);
    const [x, y, width, height] = row < 0 ? [] : headOf(boxOf(face, row));
    return offsetX >= x && offsetX <= x + width && offsetY >= y - 22 && offsetY <= y + height;
  });
}

function drawFace(pen, face, row, isChosen) {
  const box = boxOf(face, row);
  const [label, status] = [labelAt(face, row), data.statuses[face.status[row]]];
  pen.setLineDash(status === "ok" ? [] : [3, 3]);
  Object.assign(pen, { strokeStyle: colourOf(label), lineWidth: 2, lineJoin: "round" });
  if ($("#points").checked) face.shapes ? drawPoints(pen, shapeAt(face, row), box) : pen.strokeRect(...box);
  pen.setLineDash([]);
  if (isChosen) {
    Object.assign(pen, { strokeStyle: "#000a", lineWidth: 4 }).strokeRect(...headOf(box));
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 2 }).strokeRect(...headOf(box));
  }
  // In a crowd, whole labels would hide the neighbours.
  const who = face.name ?? face.person.number;
  const isBrief = faces.length > 4 && !isChosen && box[2] < 60;
  drawLabel(pen, isBrief ? `${who}` : `${who} · ${label.name}${status === "ok" ? "" : ` (${spoken(status)})`}`, label, box);
}

function drawPoints(pen, shape, [x, y, width, height]) {
  const points = Array.from({ length: 68 }, (_, at) => [x + shape(2 * at) * width, y + shape(2 * at + 1) * height]);
  const [lines, dots] = [new Path2D(), new Path2D()];
  for (const [first, last, closed] of OUTLINES) {
    lines.moveTo(...points[first]);
    for (const point of points.slice(first + 1, last + 1)) lines.lineTo(...point);
    if (closed) lines.closePath();
  }
  const radius = clamp(width / 130, 0.8, 2);
  for (const [across, down] of points) dots.roundRect(across - radius, down - radius, 2 * radius, 2 * radius, radius);
  Object.assign(pen, { fillStyle: "#fff", lineWidth: radius * 1.3 }).stroke(lines);
  pen.fill(dots);
}

// The coordinates as shares of the face's box, between the two nearest rows whose points were kept.
function shapeAt({ shapes }, row) {
  const before = Math.floor(row / data.stride) * 136;
  const after = Math.min(before + 136, shapes.length - 136);
  const share = (row % data.stride) / data.stride;
  return (at) => (shapes[before + at] * (1 - share) + shapes[after + at] * share) / 255;
}

function drawLabel(pen, text, label, box) {
  pen.font = "600 13px system-ui, sans-serif";
  const width = pen.measureText(text).width + 14;
  const [x, y] = headOf(box);
  const [left, top] = [clamp(x, 0, stage.clientWidth - width), Math.max(y - 22, 0)];
  pen.fillStyle = colourOf(label);
  pen.beginPath();
  pen.roundRect(left, top, width, 21, 5);
  pen.fill();
  pen.fillStyle = label.ink;
  pen.fillText(text, left + 7, top + 15);
}
