// Draws one row of the charts: a face's lane, the probabilities, a measure or the time axis.
// Each function takes a `plot`: a pen, its width and height, the theme's colours, the seconds in view and `across(time)`.

const TICK_SECONDS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const LEAST_TICK_PIXELS = 70; // room for a time's label
const MOST_POINTS = 1500; // with more frames in view than a screen has pixels, the curves are averaged
const AVERAGED_POINTS = 300; // more would only show noise
const FONT = "12px system-ui, sans-serif";
const framesBeforeGaps = Object.keys(data.earlyEnds).map(Number);

function pattern(size, paint) {
  const pen = penFor(element("canvas"), size, size);
  paint(pen);
  const made = pen.createPattern(pen.canvas, "repeat");
  made.setTransform(new DOMMatrix().scale(size / pen.canvas.width));
  return made;
}
const HATCH = pattern(8, (pen) => Object.assign(pen, { strokeStyle: "#fffb", lineWidth: 2 }).stroke(new Path2D("M-2 10L10-2M-2 2L2-2M6 10l4-4")));
const DOTS = pattern(5, (pen) => Object.assign(pen, { fillStyle: "#9aa1ab" }).fillRect(2, 2, 1, 1));

const inView = ({ start, stop }, runs) => runs.filter((run) => run.stop > start && run.start < stop);

// Even the shortest run keeps a pixel.
function drawBar({ pen, across, width, height }, { start, stop }, style, top = 0) {
  const left = Math.floor(Math.max(across(start), 0));
  pen.fillStyle = style;
  pen.fillRect(left, top, Math.ceil(Math.min(across(stop), width)) - left, height - top);
}

// Writes the text on a run that has room for it.
function drawCaption({ pen, across, width, height }, { start, stop }, text, ground, ink) {
  const left = Math.max(across(start), 0) + 3;
  const room = Math.min(across(stop), width) - left - 11;
  if (room <= 0 || height < 16) return;
  Object.assign(pen, { font: `600 ${FONT}`, textBaseline: "middle" });
  const length = pen.measureText(text).width;
  if (length > room) return;
  Object.assign(pen, { fillStyle: ground }).fillRect(left, height / 2 - 8, length + 8, 16);
  Object.assign(pen, { fillStyle: ink }).fillText(text, left + 4, height / 2 + 1);
}

function drawLane(plot, face) {
  drawBar(plot, plot, DOTS);
  if (!face) return;
  const runs = inView(plot, face.runs);
  const styleOf = ({ value }) => (value === LEFT_OUT ? plot.line : colourOf(labels[value]));
  for (const isNeutral of [true, false]) for (const run of runs) if ((run.value === NEUTRAL_INDEX) === isNeutral) drawBar(plot, run, styleOf(run));
  for (const run of inView(plot, face.doubts)) drawBar(plot, run, HATCH);
  for (const run of runs) drawCaption(plot, run, labels[run.value]?.name ?? "left out", styleOf(run), labels[run.value]?.ink ?? plot.ink);
  // What the model read stays in sight under a corrected lane.
  if (face.runs !== face.modelRuns) for (const run of inView(plot, face.modelRuns)) drawBar(plot, run, styleOf(run), plot.height - 4);
}

// How many frames make one point of a curve.
function framesPerPoint({ start, stop }) {
  const frames = frameAt(stop) - frameAt(start);
  return frames > MOST_POINTS ? Math.ceil(frames / AVERAGED_POINTS) : 1;
}

// A curve as unbroken lines of points, each with its `x`, `mean`, `low` and `high`. A row's value is at `row * stride + offset`.
function curveOf(plot, face, values, stride = 1, offset = 0) {
  const step = framesPerPoint(plot);
  const [first, last] = [Math.max(frameAt(plot.start) - 1, 0), Math.min(frameAt(plot.stop) + step, lastFrame)];
  const [lines, unknown] = [[[]], data.unknown];
  for (let frame = first - (first % step); frame <= last; ) {
    // No point averages across lost time, and no line crosses it.
    const cut = framesBeforeGaps[lastUpTo(framesBeforeGaps, frame - 1) + 1] ?? lastFrame;
    const final = Math.min(frame - (frame % step) + step - 1, cut);
    const [from, to] = rowsIn(face, frame, final);
    let [sum, count, low, high] = [0, 0, Infinity, -Infinity];
    for (let row = from; row < to; row++) {
      const value = values[row * stride + offset];
      if (value === unknown) continue;
      sum += value;
      count++;
      if (value < low) low = value;
      if (value > high) high = value;
    }
    if (count) lines.at(-1).push({ x: plot.across((edges[frame] + endOf(final)) / 2), mean: sum / count, low, high });
    if (!count || final === cut) lines.push([]);
    frame = final + 1;
  }
  return lines.filter((line) => line.length);
}

function drawCurve({ pen }, lines, down, colour) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: 1.75, lineJoin: "round", lineCap: "round" }).beginPath();
  for (const line of lines) {
    // A lone point becomes a short dash.
    pen.moveTo(line[0].x - (line.length > 1 ? 0 : 3), down(line[0].mean));
    for (const { x, mean } of line) pen.lineTo(x, down(mean));
  }
  pen.stroke();
}

// Rules the plot at these values, and gives the height at which a value is drawn.
function drawScale(plot, low, high, levels) {
  const { pen, width, height } = plot;
  const down = (value) => 1.5 + (1 - (value - low) / (high - low)) * (height - 3);
  pen.fillStyle = plot.ground;
  for (const time of ticksOf(plot).times) pen.fillRect(Math.round(plot.across(time)), 0, 1, height);
  pen.fillStyle = plot.line;
  for (const level of levels) pen.fillRect(0, Math.floor(down(level)), width, 1);
  return down;
}

function drawProbabilities(plot, face) {
  const down = drawScale(plot, 0, 100, [0, 50, 100]);
  if (face) classes.forEach((label, at) => drawCurve(plot, curveOf(plot, face, face.probabilities, classes.length, at), down, colourOf(label)));
  drawLimits(plot, "0%", "100%");
}

function drawMeasure(plot, face, measure) {
  const values = face.measures[measures.indexOf(measure)];
  if (measure.kind === "number") return drawNumber(plot, curveOf(plot, face, values), measure);
  face.measureRuns ??= new Map();
  if (!face.measureRuns.has(measure)) face.measureRuns.set(measure, runsOf(face, values).filter(({ value }) => value !== data.unknown));
  const runs = inView(plot, face.measureRuns.get(measure));
  const highest = Math.max(measure.states.length - 1, 1);
  const styleOf = (value) => `color-mix(in srgb, ${plot.quiet} ${12 + ((measure.kind === "flag" ? 88 : 50) * value) / highest}%, ${plot.panel})`;
  for (let value = 0; value <= highest; value++) for (const run of runs) if (run.value === value) drawBar(plot, run, styleOf(value));
  if (measure.kind === "state") for (const run of runs) drawCaption(plot, run, spoken(measure.states[run.value]), "#0000", plot.ink);
}

function drawNumber(plot, lines, { scale, decimals, presentFrom }) {
  const unit = 10 ** decimals;
  const points = lines.flat();
  // The scale widens for values beyond it.
  const low = Math.min(scale[0] * unit, ...points.map((point) => point.low));
  const high = Math.max(scale[1] * unit, ...points.map((point) => point.high));
  const down = drawScale(plot, low, high, [scale[0], presentFrom ?? 0].map((level) => level * unit));
  // A band from the lowest to the highest value keeps the peaks that averaging would hide.
  const { pen } = plot;
  pen.beginPath();
  for (const line of lines) {
    pen.moveTo(line[0].x, down(line[0].low));
    for (const point of line) pen.lineTo(point.x, down(point.high));
    for (const point of line.toReversed()) pen.lineTo(point.x, down(point.low));
  }
  Object.assign(pen, { fillStyle: plot.line }).fill();
  drawCurve(plot, lines, down, plot.ink);
  drawLimits(plot, low / unit, high / unit);
}

function drawLimits({ pen, height, quiet }, low, high) {
  Object.assign(pen, { font: "10px system-ui, sans-serif", fillStyle: quiet });
  pen.fillText(high, 3, 11);
  pen.fillText(low, 3, height - 4);
}

function ticksOf({ start, stop, width }) {
  const step = TICK_SECONDS.find((seconds) => (seconds / (stop - start)) * width >= LEAST_TICK_PIXELS) ?? TICK_SECONDS.at(-1);
  const first = Math.ceil(start / step);
  return { step, times: Array.from({ length: Math.floor(stop / step) - first + 1 }, (_, at) => (first + at) * step) };
}

function drawAxis(plot) {
  const { pen, width, across } = plot;
  const { step, times } = ticksOf(plot);
  Object.assign(pen, { font: FONT, fillStyle: plot.quiet });
  for (const time of times) {
    const text = clock(time, step < 0.1 ? 2 : step < 1 ? 1 : 0);
    const length = pen.measureText(text).width;
    pen.fillRect(Math.round(across(time)), 0, 1, 3);
    pen.fillText(text, clamp(across(time) - length / 2, 0, width - length), 15);
  }
}
