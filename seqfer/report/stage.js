// Draws the faces over the picture, and the chosen face's reading beside it.

// The first and last of the 68 points in the jaw, brows, nose, eyes and lips, and whether the line closes.
const OUTLINES = [[0, 16], [17, 21], [22, 26], [27, 30], [31, 35], [36, 41, true], [42, 47, true], [48, 59, true], [60, 67, true]];
const DOUBTS = { small: "the face is small", turned: "the head is turned", covered: "the face is covered" };
const DECISIONS = { agreement: ", by agreement", svm: ", by the SVM" };
const snapshotFrames = data.snapshots.map(([frame]) => frame);
const stage = $("#stage canvas");
$("#stage").style.setProperty("--shape", data.size[0] / data.size[1]);

function drawStage(player) {
  const [width, height] = [stage.clientWidth, stage.clientHeight];
  [stage.width, stage.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = stage.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const frame = showSnapshot(player) ?? player.frame;
  for (const face of faces) {
    const row = rowOf(face, frame);
    if (row >= 0) drawFace(pen, face, row, width, height);
  }
  if (frame !== player.frame) drawLabel(pen, `snapshot at ${clock(edges[frame])}`, { colour: "#16181dcc", ink: "#fff" }, 6, 6);
}

// Shows the nearest snapshot if there is no video, and returns its frame: the points have to match the picture.
function showSnapshot({ hasVideo, frame }) {
  const image = $("#snapshot");
  image.hidden = hasVideo || !snapshotFrames.length;
  if (image.hidden) return null;
  const before = Math.max(lastUpTo(snapshotFrames, frame), 0);
  const nearest = snapshotFrames[before + 1] - frame < frame - snapshotFrames[before] ? before + 1 : before;
  if (image.dataset.index !== `${nearest}`) [image.dataset.index, image.src] = [nearest, data.snapshots[nearest][1]];
  return snapshotFrames[nearest];
}

function drawFace(pen, face, row, width, height) {
  const [x, y, wide, tall] = [width, height, width, height].map((side, at) => (face.boxes[4 * row + at] / data.boxSteps) * side);
  const shown = classes[face.expression[row]];
  const status = data.statuses[face.status[row]];
  if ($("#points").checked) {
    const shape = shapeAt(face, row);
    const points = Array.from({ length: 68 }, (_, at) => [x + shape(2 * at) * wide, y + shape(2 * at + 1) * tall]);
    const lines = new Path2D();
    for (const [first, last, closed] of OUTLINES) {
      lines.moveTo(...points[first]);
      for (const point of points.slice(first + 1, last + 1)) lines.lineTo(...point);
      if (closed) lines.closePath();
    }
    const radius = clamp(wide / 130, 0.6, 2);
    Object.assign(pen, { strokeStyle: shown.colour, fillStyle: "#fff", lineWidth: radius * 1.3, lineJoin: "round" });
    pen.setLineDash(status === "ok" ? [] : [3, 3]);
    pen.stroke(lines);
    for (const [across, down] of points) {
      pen.beginPath();
      pen.arc(across, down, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
  drawLabel(pen, `${face.number} · ${shown.name}${status === "ok" ? "" : ` (${status})`}`, shown, x, y - tall / 8 - 22);
}

// The coordinates as shares of the face's box, between the two nearest rows whose points were kept.
function shapeAt({ shapes }, row) {
  const before = Math.floor(row / data.stride) * 136;
  const after = Math.min(before + 136, shapes.length - 136);
  const share = (row % data.stride) / data.stride;
  return (at) => (shapes[before + at] * (1 - share) + shapes[after + at] * share) / 255;
}

function drawLabel(pen, text, { colour, ink }, x, y) {
  pen.font = "600 13px system-ui, sans-serif";
  const width = pen.measureText(text).width + 14;
  const [left, top] = [clamp(x, 0, stage.clientWidth - width), Math.max(y, 0)];
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(left, top, width, 21, 5);
  pen.fill();
  pen.fillStyle = ink;
  pen.fillText(text, left + 7, top + 15);
}

const chanceRows = classes.map(({ name, colour }) => {
  const row = element("div", { className: "chance", title: name }, element("i", { className: "swatch" }), element("bdi", {}, name), element("span"));
  row.style.setProperty("--colour", colour);
  return $("#chances").appendChild(row);
});

// A line for each part whose state is known.
function partsAt(face, row) {
  const known = data.parts.filter(([part]) => face[part][row] >= 0);
  return known.map(([part, states]) => `${part} ${states[face[part][row]].replace("_", " ")}`).join("\n");
}

function showReading(face, frame, episode) {
  const row = face ? rowOf(face, frame) : -1;
  const doubt = row < 0 ? null : DOUBTS[data.statuses[face.status[row]]];
  const decision = DECISIONS[episode?.decided_by] ?? "";
  $("#now-face").textContent = face ? `Face ${face.number}${decision}` : "";
  $("#now-expression").textContent = row >= 0 ? classes[face.expression[row]].name : face ? "not seen" : "no face";
  $("#now-details").textContent =
    row < 0
      ? ""
      : `intensity ${percent(face.intensity[row] / 255)}\nhead ${data.directions[face.head[row]] ?? "unknown"}\n${doubt ? `but ${doubt}` : partsAt(face, row)}`;
  chanceRows.forEach((line, at) => {
    const share = row < 0 ? 0 : face.chances[row * classes.length + at] / 255;
    line.style.setProperty("--share", percent(share));
    line.lastChild.textContent = row < 0 ? "" : percent(share);
  });
}
