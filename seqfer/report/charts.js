// The rows of charts, which share one stretch of time: their labels, and the clicks, drags and wheel on them.

const LEAST_DRAG_PIXELS = 5; // a hand that clicks moves less
const LEAST_SECONDS_IN_VIEW = 0.5;
const LANE_PIXELS = clamp(Math.floor(96 / faces.length) - 3, 16, 30);
const TRACK_PIXELS = { probabilities: "clamp(64px, 11vh, 150px)", number: "clamp(28px, 4.6vh, 56px)", flag: "14px", state: "18px" };

class Charts {
  range = [0, duration];
  face = null;
  #handlers;
  #painters = new Map();
  #lanes = new Map();
  #readouts = new Map();
  #frame = 0;
  #mark = null;
  #drag = null;

  // The handlers: `onseek(frame, face)`, `onmark(first, last, face)`, `onchoose(face)` and `ondoubleclick()`.
  constructor(handlers) {
    this.#handlers = handlers;
    for (const face of faces) {
      const label = element("button", { className: "label", onclick: () => handlers.onchoose(face) }, element("bdi"));
      this.#lanes.set(face, this.#addTrack("#lanes", label, `${LANE_PIXELS}px`, (plot) => drawLane(plot, face), face));
    }
    if (!faces.length) this.#addTrack("#lanes", element("span"), `${LANE_PIXELS}px`, drawLane);
    const title = element("span", { className: "label", id: "curves-title" }, "Probabilities", element("small", { className: "quiet" }));
    this.#addTrack("#curves", title, TRACK_PIXELS.probabilities, (plot) => drawProbabilities(plot, this.face));
    this.#addTrack("#axis", element("span"), "18px", drawAxis);
    for (const measure of measures) if (measure.shown) this.#addMeasure(measure);
    this.#offerMeasures();
    $("#add-measure").onchange = ({ target }) => {
      this.#addMeasure(measures[target.value]);
      this.#offerMeasures();
      this.draw();
      $("#curves").scrollTop = $("#curves").scrollHeight;
    };
    new ResizeObserver(() => this.draw()).observe($("#charts"));
    darkTheme.addEventListener("change", () => this.draw());
  }

  show(start, stop) {
    const length = clamp(stop - start, Math.min(LEAST_SECONDS_IN_VIEW, duration), duration);
    const from = clamp(start, 0, duration - length);
    this.range = [from, from + length];
    this.draw();
  }

  zoom(factor, around = this.shows(this.#frame) ? edges[this.#frame] : (this.range[0] + this.range[1]) / 2) {
    this.show(...this.range.map((end) => around + (end - around) * factor));
  }

  shows(frame) {
    return endOf(frame) > this.range[0] && edges[frame] <= this.range[1];
  }

  choose(face) {
    if (face === this.face) return;
    this.face = face;
    this.draw();
    reveal(this.#lanes.get(face));
  }

  // Moves the playhead, and the view with it if need be. `mark` is the stretch that the user has marked, if any.
  follow(frame, mark) {
    const [length, moved] = [this.range[1] - this.range[0], frame !== this.#frame];
    [this.#frame, this.#mark] = [frame, mark];
    if (moved && !this.shows(frame)) this.show(edges[frame] - length * 0.2, edges[frame] + length * 0.8);
    else this.#placeOverlays();
  }

  draw() {
    const [start, stop] = this.range;
    const step = framesPerPoint({ start, stop });
    $("#curves-title small").textContent = step > 1 ? `averaged over ${((step * duration) / (lastFrame + 1)).toFixed(1)} s` : "";
    for (const [face, track] of this.#lanes) {
      const label = track.firstChild;
      label.firstChild.textContent = label.title = titleOf(face);
      label.ariaPressed = face === this.face;
      label.classList.toggle("dropped", Boolean(face.droppedBy));
      track.classList.toggle("chosen", face === this.face);
    }
    const colours = themeColours();
    // All are measured before any is resized, or the browser would lay the page out again for each.
    const sizes = [...this.#painters].map(([canvas, paint]) => [canvas, paint, canvas.clientWidth, canvas.clientHeight]);
    for (const [canvas, paint, width, height] of sizes)
      paint({ pen: penFor(canvas, width, height), width, height, start, stop, across: (time) => ((time - start) / (stop - start)) * width, ...colours });
    this.#placeOverlays();
  }

  #addTrack(selector, label, height, paint, face) {
    const canvas = element("canvas");
    const track = element("div", { className: "track" }, label, element("div", { className: "plot" }, canvas));
    track.style.setProperty("--height", height);
    this.#painters.set(canvas, paint);
    this.#listen(canvas, face);
    return $(selector).appendChild(track);
  }

  #addMeasure(measure) {
    if (!faces.length) return;
    const [close, output] = [element("button", { ariaLabel: `Hide ${measure.label}`, title: "Hide" }, "×"), element("output", { ariaLive: "off" })];
    const label = element("span", { className: "label" }, close, element("span", {}, measure.label), output);
    const track = this.#addTrack("#curves", label, TRACK_PIXELS[measure.kind], (plot) => drawMeasure(plot, this.face, measure));
    track.dataset.measure = measure.name;
    this.#readouts.set(measure, output);
    close.onclick = () => {
      this.#painters.delete($("canvas", track));
      this.#readouts.delete(measure);
      track.remove();
      this.#offerMeasures();
    };
  }

  #offerMeasures() {
    const options = measures.flatMap((measure, at) => (this.#readouts.has(measure) ? [] : new Option(measure.label, at)));
    $("#add-measure").replaceChildren(placeholder("Add a measure…"), ...options);
    $("#add-measure").disabled = !options.length;
  }

  #placeOverlays() {
    const [start, stop] = this.range;
    const { style, classList } = $("#charts");
    const share = (seconds) => `${(seconds / (stop - start)) * 100}%`;
    const band = this.#drag ?? (this.#mark && [edges[this.#mark.first], endOf(this.#mark.last)]);
    style.setProperty("--playhead", share(edges[this.#frame] - start));
    classList.toggle("dragged", Boolean(this.#drag));
    classList.toggle("marked", Boolean(this.#mark));
    if (band) style.setProperty("--from", share(band[0] - start)), style.setProperty("--length", share(band[1] - band[0]));
    const row = rowOf(this.face, this.#frame);
    for (const [measure, output] of this.#readouts) output.textContent = readout(measure, this.face, row);
  }

  #listen(canvas, face) {
    const timeAt = ({ clientX }) => {
      const { left, width } = canvas.getBoundingClientRect();
      return this.range[0] + clamp((clientX - left) / width, 0, 1) * (this.range[1] - this.range[0]);
    };
    let [pressed, wasDrag] = [null, false];
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      [pressed, wasDrag] = [event, false];
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (face) canvas.title = describe(face, frameAt(timeAt(event)));
      wasDrag ||= Math.abs(event.clientX - pressed?.clientX) >= LEAST_DRAG_PIXELS;
      if (!pressed || !wasDrag) return;
      this.#drag = [timeAt(pressed), timeAt(event)].sort((one, other) => one - other);
      this.#placeOverlays();
    };
    canvas.onpointerup = canvas.onpointercancel = ({ type, shiftKey }) => {
      const [drag, marks] = [type === "pointerup" && this.#drag, shiftKey || pressed?.shiftKey];
      pressed = this.#drag = null;
      if (!drag) this.#placeOverlays();
      else if (marks) this.#handlers.onmark(...drag.map(frameAt), face);
      else this.show(...drag);
    };
    canvas.onclick = (event) => wasDrag || event.detail > 1 || this.#handlers.onseek(frameAt(timeAt(event)), face);
    canvas.ondblclick = this.#handlers.ondoubleclick;
    canvas.onwheel = (event) => {
      const [start, stop] = this.range;
      const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
      const pixels = isSideways ? event.deltaX : event.deltaY;
      if (event.ctrlKey) this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), timeAt(event));
      else if (isSideways || event.shiftKey) this.show(...this.range.map((end) => end + (pixels / canvas.clientWidth) * (stop - start)));
      else return;
      event.preventDefault();
    };
  }
}

function describe(face, frame) {
  const row = rowOf(face, frame);
  return row < 0 ? "no face" : `${titleOf(face)}: ${[labelAt(face, row).name, noteAt(face, row)].filter(Boolean).join(", ")}`;
}

// A canvas cannot read the style sheet's variables by itself.
function themeColours() {
  const probe = document.body.appendChild(element("i", { hidden: true }));
  const resolved = ["ink", "quiet", "line", "ground", "panel"].map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(resolved);
}
