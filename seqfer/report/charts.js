// The lanes and the probability curves: two uPlot charts that share one stretch of time.

const MOST_POINTS = 1500; // Beyond this many frames in view, the curves are averaged.
const AVERAGED_POINTS = 300;
const TICKS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const AXIS = { stroke: "#5d6672", font: "12px system-ui, sans-serif", ticks: { show: false }, grid: { stroke: "#eceef1", width: 1 } };
const laneCount = Math.max(faces.length, 1);
const laneHeight = clamp(170 / laneCount, 1, 32);

function pattern(size, paint) {
  const tile = element("canvas", { width: size * devicePixelRatio, height: size * devicePixelRatio }).getContext("2d");
  tile.scale(tile.canvas.width / size, tile.canvas.height / size);
  paint(tile);
  return tile.createPattern(tile.canvas, "repeat");
}
const HATCH = pattern(8, (pen) => {
  Object.assign(pen, { strokeStyle: "#fffb", lineWidth: 2 });
  pen.stroke(new Path2D("M-2 10L10-2M-2 2L2-2M6 10l4-4"));
});
const DOTS = pattern(5, (pen) => Object.assign(pen, { fillStyle: "#9aa1ab" }).fillRect(2, 2, 1, 1));

class Charts {
  range = [0, duration];
  face = faces.reduce((best, each) => (each.frames.length > best.frames.length ? each : best), faces[0]);
  #time = 0;

  constructor(onpick) {
    this.lanes = this.#chart("#lanes", laneHeight * laneCount, {
      series: [{}, {}],
      axes: [{ show: false }, { show: false }],
      padding: [0, 22, 0, 56],
      hooks: { draw: [(chart) => this.#drawLanes(chart)] },
    });
    this.curves = this.#chart("#curves", 150, {
      series: [{}, ...classes.map(({ colour }) => ({ stroke: colour, width: 2, pxAlign: 0, points: { show: lastFrame === 0, size: 8, fill: colour } }))],
      axes: [
        { ...AXIS, size: 26, gap: 6, space: 70, incrs: TICKS, values: (_, ticks, __, ___, step) => ticks.map((tick) => clock(tick, step < 0.1 ? 2 : step < 1 ? 1 : 0)) },
        { ...AXIS, size: 56, splits: [0, 0.5, 1], values: (_, ticks) => ticks.map(percent) },
      ],
      padding: [8, 22, 0, 0],
    });
    for (const chart of [this.lanes, this.curves]) {
      const faceAt = (event) => (chart === this.lanes ? faces[Math.floor(event.offsetY / laneHeight)] : this.face);
      // uPlot swallows the click that ends a drag.
      chart.over.onclick = (event) => onpick(frameAt(chart.posToVal(event.offsetX, "x")), faceAt(event));
      chart.over.ondblclick = () => this.show(0, duration);
      chart.over.onwheel = (event) => this.#wheel(event, chart);
    }
    this.lanes.over.onmousemove = (event) => (this.lanes.over.title = this.#describe(event));
    new ResizeObserver(() => {
      for (const chart of [this.lanes, this.curves]) chart.setSize({ width: $("#lanes").clientWidth, height: chart.height });
    }).observe($("#lanes"));
    this.show(0, duration);
  }

  show(start, stop) {
    const length = clamp(stop - start, Math.min(0.5, duration), duration);
    const from = clamp(start, 0, duration - length);
    this.range = [from, from + length];
    this.lanes.setData([this.range, [null, null]]);
    this.curves.setData(this.#curves());
    this.#placePlayheads();
  }

  zoom(factor, around = clamp(this.#time, ...this.range)) {
    this.show(...this.range.map((end) => around + (end - around) * factor));
  }

  choose(face) {
    if (!face || face === this.face) return;
    this.face = face;
    this.show(...this.range);
  }

  follow(time) {
    const [start, stop] = this.range;
    const moved = time !== this.#time;
    this.#time = time;
    if (moved && (time < start || time > stop)) this.show(time - (stop - start) * 0.2, time + (stop - start) * 0.8);
    else this.#placePlayheads();
  }

  #chart(selector, height, { hooks, ...options }) {
    const zoomToSelection = (chart) => {
      const { left, width } = chart.select;
      if (width > 0) this.show(chart.posToVal(left, "x"), chart.posToVal(left + width, "x"));
      chart.setSelect({ width: 0, height: 0 }, false);
    };
    const chart = new uPlot(
      {
        width: $(selector).clientWidth,
        height,
        legend: { show: false },
        scales: { x: { time: false, range: () => this.range }, y: { range: [-0.02, 1.02] } },
        cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 5 }, bind: { dblclick: () => null } },
        hooks: { ...hooks, setSelect: [zoomToSelection] },
        ...options,
      },
      null,
      $(selector),
    );
    chart.over.append(element("div", { className: "playhead" }));
    return chart;
  }

  #placePlayheads() {
    const share = (this.#time - this.range[0]) / (this.range[1] - this.range[0]);
    for (const line of document.querySelectorAll(".playhead")) {
      line.hidden = share < 0 || share > 1;
      line.style.left = `${share * 100}%`;
    }
  }

  #wheel(event, chart) {
    const [start, stop] = this.range;
    const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
    if (event.ctrlKey) this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), chart.posToVal(event.offsetX, "x"));
    else if (sideways) this.show(...this.range.map((end) => end + (sideways / chart.width) * (stop - start)));
    else return;
    event.preventDefault();
  }

  #describe({ offsetX, offsetY }) {
    const face = faces[Math.floor(offsetY / laneHeight)];
    const row = face ? rowOf(face, frameAt(this.lanes.posToVal(offsetX, "x"))) : -1;
    if (row < 0) return "no face";
    const doubt = DOUBTS[data.statuses[face.status[row]]];
    return `face ${face.number}: ${classes[face.expression[row]].name}${doubt ? `, but ${doubt}` : ""}`;
  }

  // Times, and each class's mean probability at them, with gaps where the face is not seen.
  #curves() {
    const { face } = this;
    const [first, last] = [frameAt(this.range[0]), Math.min(frameAt(this.range[1]) + 1, lastFrame)];
    const step = last - first > MOST_POINTS ? Math.ceil((last - first) / AVERAGED_POINTS) : 1;
    const [times, ...curves] = Array.from({ length: classes.length + 1 }, () => []);
    for (let frame = first - (first % step); face && frame <= last; frame += step) {
      const [from, to] = [frame - 1, frame + step - 1].map((end) => lastUpTo(face.frames, end) + 1);
      times.push((edges[frame] + edges[Math.min(frame + step, lastFrame + 1)]) / 2);
      curves.forEach((curve, at) => {
        let sum = 0;
        for (let row = from; row < to; row++) sum += face.chances[row * classes.length + at];
        curve.push(to > from ? sum / 255 / (to - from) : null);
      });
    }
    const averaged = step > 1 ? `, averaged over ${((step * duration) / (lastFrame + 1)).toFixed(1)} s: zoom in for each frame` : "";
    $("#curves-title").textContent = face ? `Probabilities for face ${face.number}${averaged}` : "";
    return [times, ...curves];
  }

  #drawLanes({ ctx: pen, bbox }) {
    const [start, stop] = this.range;
    const ratio = uPlot.pxRatio;
    const across = (time) => bbox.left + clamp((time - start) / (stop - start), 0, 1) * bbox.width;
    const tall = laneHeight * ratio * (laneHeight > 6 ? 0.88 : 1);
    pen.save();
    Object.assign(pen, { textBaseline: "middle", textAlign: "left" });
    for (let lane = 0; lane < laneCount; lane++) {
      const [face, top] = [faces[lane], lane * laneHeight * ratio];
      const bar = (from, to, style) => {
        const left = Math.floor(across(from));
        pen.fillStyle = style;
        pen.fillRect(left, top, Math.ceil(across(to)) - left, tall);
      };
      const inView = (stretches) => stretches.filter(([, from, to]) => to > start && from < stop);
      bar(start, stop, DOTS);
      if (!face) break;
      const expressions = inView(face.expressions);
      // Episodes go on top, so that even the shortest keeps a pixel.
      for (const neutral of [true, false])
        for (const [name, from, to] of expressions) if ((name === "neutral") === neutral) bar(from, to, classNamed.get(name).colour);
      for (const [, from, to] of inView(face.doubts)) bar(from, to, HATCH);
      pen.font = `${face === this.face ? 700 : 400} ${clamp(laneHeight, 8, 12) * ratio}px system-ui, sans-serif`;
      pen.fillStyle = face === this.face ? "#1c2128" : "#5d6672";
      if (laneHeight >= 8 || face === this.face) pen.fillText(`face ${face.number}`, 0, top + tall / 2);
      pen.font = `600 ${12 * ratio}px system-ui, sans-serif`;
      for (const [name, from, to] of laneHeight >= 18 ? expressions : []) {
        const [left, room] = [across(from) + 3 * ratio, across(to) - across(from) - 14 * ratio];
        if (room <= 0 || pen.measureText(name).width > room) continue;
        pen.fillStyle = classNamed.get(name).colour;
        pen.fillRect(left, top + tall / 2 - 8 * ratio, pen.measureText(name).width + 8 * ratio, 16 * ratio);
        pen.fillStyle = classNamed.get(name).ink;
        pen.fillText(name, left + 4 * ratio, top + tall / 2 + ratio);
      }
    }
    pen.restore();
  }
}
