// Draws a figure for each measure, with a panel for each segment. Each is a plain SVG that can be saved as it stands.

const courses = JSON.parse(document.getElementById("data").textContent);
const PANEL = { width: 320, height: 150, gap: 22 };
const MARGIN = { left: 58, right: 16, top: 26, bottom: 42 };
const MOST_PANELS = 4; // With more segments, a menu chooses one.
const MOST_COUNTS = 6; // of participants, in a panel's title
const PNG_SCALE = 4; // 384 dots an inch
const LETTER_WIDTH = 6.5; // pixels, on average

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  parent?.append(element);
  return element;
}

/** Round values from at most `low` to at least `high`. */
function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((each) => each * power >= rough * 0.999);
  const first = Math.floor(low / step + 1e-9);
  return Array.from({ length: Math.ceil(high / step - 1e-9) - first + 1 }, (_, at) => +((first + at) * step).toPrecision(9));
}

/** A curve's unbroken runs of points, each at its bin's middle. An interval stops where a measure's range does. */
function runs(curve, index, hasInterval) {
  const { scale, name } = courses.measures[index];
  const [least, most] = scale[1] === 1 && name !== "eye_openness" ? scale : [-Infinity, Infinity];
  const found = [[]];
  for (const [at, mean] of curve.mean[index].entries()) {
    const margin = hasInterval ? curve.margin[index][at] : 0;
    const time = (curve.first + at + 0.5) * curve.bin;
    if (mean === null || margin === null) found.push([]);
    else found.at(-1).push({ time, mean, low: Math.max(mean - margin, least), high: Math.min(mean + margin, most) });
  }
  return found.filter((run) => run.length);
}

function valueTicks(curves, index) {
  const points = curves.flatMap((curve) => [...runs(curve, index, false), ...runs(curve, index, true)].flat());
  const { scale } = courses.measures[index];
  const low = Math.min(0, ...points.map((point) => point.low));
  // A tenth of the scale at least, so that noise is not drawn as an effect.
  return ticks(low, Math.max(0, low + (scale[1] - scale[0]) / 10, ...points.map((point) => point.high)), 4);
}

function drawPanel(svg, curves, index, values, left, hasLabels) {
  const { width, height } = PANEL;
  const panel = add(svg, "g", { transform: `translate(${left} ${MARGIN.top})`, "text-anchor": "middle" });
  const start = Math.min(...curves.map((curve) => curve.first * curve.bin));
  const end = Math.max(...curves.map((curve) => (curve.first + curve.mean[index].length) * curve.bin));
  const x = (time) => +((width * (time - start)) / (end - start)).toFixed(1);
  const y = (value) => +((height * (values.at(-1) - value)) / (values.at(-1) - values[0])).toFixed(1);
  for (const value of values) {
    add(panel, "path", { d: `M0 ${y(value)}H${width}`, stroke: value ? "#e4e4e4" : "#999" });
    const text = courses.measures[index].share ? `${+(100 * value).toPrecision(6)}%` : value;
    if (hasLabels) add(panel, "text", { x: -6, y: y(value) + 4, "text-anchor": "end" }, text);
  }
  for (const time of ticks(start, end, 6).filter((time) => start <= time && time <= end + 1e-9)) {
    add(panel, "path", { d: `M${x(time)} ${height}v4`, stroke: "#999" });
    add(panel, "text", { x: x(time), y: height + 17 }, time);
  }
  if (start < 0) add(panel, "path", { d: `M${x(0)} 0V${height}`, stroke: "#666", "stroke-dasharray": "3 3" });
  const path = (points, key) => points.map((point) => `${x(point.time)} ${y(point[key])}`).join("L");
  for (const curve of curves) {
    const colour = courses.colours[` ${curve.group}`];
    const band = runs(curve, index, true).map((run) => `M${path(run, "high")}L${path(run.reverse(), "low")}Z`);
    const line = runs(curve, index, false).map((run) => `M${path(run, "mean")}h0`);
    add(panel, "path", { class: "interval", d: band.join(""), fill: colour, "fill-opacity": 0.18 });
    const stroke = { stroke: colour, "stroke-width": 1.8, "stroke-linejoin": "round", "stroke-linecap": "round" };
    add(panel, "path", { class: "mean", d: line.join(""), fill: "none", ...stroke });
  }
  const title = add(panel, "text", { x: width / 2, y: -10 }, curves[0].panel);
  for (const [at, curve] of curves.length > MOST_COUNTS ? [] : curves.entries()) {
    title.append(at ? ", " : `${curve.panel ? ": " : ""}n = `);
    add(title, "tspan", courses.by.length ? { fill: courses.colours[` ${curve.group}`], "font-weight": "bold" } : {}, curve.people);
  }
  add(panel, "text", { x: width / 2, y: height + 34 }, `Time (s), in bins of ${curves[0].bin} s`);
}

/** Returns the height that it takes. */
function drawLegend(svg, groups, top, width) {
  let [x, y] = [MARGIN.left, 0];
  for (const group of groups) {
    const length = 36 + LETTER_WIDTH * group.length;
    if (x > MARGIN.left && x + length > width) [x, y] = [MARGIN.left, y + 16];
    add(svg, "path", { d: `M${x} ${top + y + 6}h16`, stroke: courses.colours[` ${group}`], "stroke-width": 3 });
    add(svg, "text", { x: x + 20, y: top + y + 10 }, group);
    x += length;
  }
  return y + 20;
}

function draw(index, panels) {
  const { label, share } = courses.measures[index];
  const curves = courses.curves.filter((curve) => panels.includes(curve.panel));
  const width = MARGIN.left + panels.length * (PANEL.width + PANEL.gap) - PANEL.gap + MARGIN.right;
  let height = MARGIN.top + PANEL.height + MARGIN.bottom;
  const font = { "font-family": "Arial, Helvetica, sans-serif", "font-size": 11, fill: "#111" };
  const svg = add(null, "svg", { role: "img", "aria-label": label, ...font });
  add(svg, "rect", { width: "100%", height: "100%", fill: "#fff" });
  const values = valueTicks(curves, index);
  for (const [at, panel] of panels.entries()) {
    const own = curves.filter((curve) => curve.panel === panel);
    drawPanel(svg, own, index, values, MARGIN.left + at * (PANEL.width + PANEL.gap), at === 0);
  }
  const place = { transform: `translate(15 ${MARGIN.top + PANEL.height / 2}) rotate(-90)`, "text-anchor": "middle" };
  add(svg, "text", { ...place, "font-size": 12, "font-weight": "bold" }, share ? `${label}, share of time` : label);
  if (courses.by.length) height += drawLegend(svg, new Set(curves.map((curve) => curve.group)), height, width);
  for (const [name, value] of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` })) svg.setAttribute(name, value);
  return svg;
}

async function save(svg, name, type) {
  const text = new XMLSerializer().serializeToString(svg);
  let href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
  if (type === "png") {
    const picture = Object.assign(new Image(), { src: href });
    await picture.decode();
    const size = { width: PNG_SCALE * picture.width, height: PNG_SCALE * picture.height };
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(picture, 0, 0, size.width, size.height);
    href = canvas.toDataURL();
  }
  Object.assign(document.createElement("a"), { href, download: `${name}.${type}` }).click();
}

function show(panels) {
  const [usual, others] = document.querySelectorAll(".figures");
  usual.replaceChildren();
  others.replaceChildren();
  for (const [index, measure] of courses.measures.entries()) {
    const [figure, caption] = ["figure", "figcaption"].map((tag) => document.createElement(tag));
    const svg = draw(index, panels);
    for (const type of ["svg", "png"]) {
      const button = { textContent: `Save ${type.toUpperCase()}`, onclick: () => save(svg, measure.name, type) };
      caption.append(Object.assign(document.createElement("button"), button));
    }
    figure.dataset.measure = measure.name;
    figure.append(svg, caption);
    const happens = courses.curves.some((curve) => curve.mean[index].some(Boolean));
    (measure.shown && happens ? usual : others).append(figure);
  }
  others.parentElement.hidden = !others.children.length;
}

const segments = [...new Set(courses.curves.map((curve) => curve.panel))];
const menu = document.querySelector("#courses select");
menu.append(...segments.map((name) => new Option(name || "(empty)")));
menu.parentElement.hidden = segments.length <= MOST_PANELS;
menu.onchange = () => show(segments.length <= MOST_PANELS ? segments : [segments[menu.selectedIndex]]);
menu.onchange();
