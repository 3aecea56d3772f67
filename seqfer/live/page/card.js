// One face's card: its expression, head direction, probabilities, measures and recent past.

const HISTORY_SECONDS = 30;
const LONGEST_STEP_SECONDS = 0.5; // across a longer one, the page does not know what the face showed
const MOST_PROBABILITIES = 8; // more do not fit a laptop's screen, so only the highest are listed
const MEMBERS = ["hmm", "knn", "svm"];

const darkTheme = matchMedia("(prefers-color-scheme: dark)");
const copyOf = (template) => document.getElementById(template).content.firstElementChild.cloneNode(true);
const percent = (share) => `${Math.round(100 * share)}%`;

function readout({ name, kind, decimals }, row) {
  const value = row?.[name] ?? null;
  if (value === null) return "";
  return kind === "number" ? value.toFixed(decimals) : kind === "flag" ? (value ? "yes" : "no") : value.replaceAll("_", " ");
}

export class Card {
  #setup;
  #onhide;
  #bars = new Map();
  #lines = new Map();
  #history = [];
  element = copyOf("face");
  lastSeen = -Infinity;

  constructor(setup, measures, onhide) {
    [this.#setup, this.#onhide] = [setup, onhide];
    for (const [name, light, dark] of setup.colours) {
      const bar = copyOf("probability");
      bar.querySelector(".name").textContent = bar.title = name;
      bar.querySelector("i").style.background = `light-dark(${light}, ${dark})`;
      this.#bars.set(name, bar);
    }
    this.element.querySelector(".probabilities").append(...this.#bars.values());
    this.showMeasures(measures);
  }

  isForgotten(time) {
    return time - this.lastSeen > HISTORY_SECONDS;
  }

  showMeasures(measures) {
    this.#lines.clear();
    for (const measure of measures) {
      const line = copyOf("measure");
      line.classList.add(measure.kind);
      line.querySelector(".label").textContent = line.title = measure.label;
      Object.assign(line.querySelector("button"), { ariaLabel: `Hide ${measure.label}`, onclick: () => this.#onhide(measure) });
      this.#lines.set(measure, line);
    }
    this.element.querySelector(".measures").replaceChildren(...this.#lines.values());
    this.#drawMeasures();
  }

  show(row, time) {
    this.#write(".expression", row.expression);
    this.element.querySelector(".swatch").style.background = this.#bars.get(row.expression).querySelector("i").style.background;
    this.#write(".detail", [`Face ${row.face}`, `${percent(row.confidence)} sure`, row.phase].filter(Boolean).join(" · "));
    const doubt = this.#setup.doubts[row.status];
    this.#write(".doubt", doubt ? `Doubtful: ${doubt}` : "");
    const states = this.#setup.measures.filter((measure) => !doubt && measure.kind === "state" && row[measure.name]);
    this.#write(".states", states.map((measure) => `${measure.label.toLowerCase()} ${readout(measure, row)}`).join(" · "));
    const votes = MEMBERS.filter((member) => row[member]).map((member) => `${member.toUpperCase()}: ${row[member]}`);
    this.#write(".votes", [...votes, ...(row.decided_by === "agreement" ? ["they agree"] : [])].join(" · "));
    this.#showProbabilities(row);
    this.#showHead(row);

    const start = time - this.lastSeen <= LONGEST_STEP_SECONDS ? this.lastSeen : time;
    this.#history = [...this.#history.filter(({ end }) => end > time - HISTORY_SECONDS), { start, end: time, row }];
    this.lastSeen = time;
    this.#drawExpressions();
    this.#drawMeasures();
  }

  #showProbabilities(row) {
    const ranking = [...this.#bars].sort(([one], [other]) => row[`p_${other}`] - row[`p_${one}`]);
    ranking.forEach(([name, bar], rank) => {
      bar.querySelector(".value").textContent = bar.querySelector("i").style.width = percent(row[`p_${name}`]);
      bar.hidden = rank >= MOST_PROBABILITIES;
      bar.classList.toggle("leading", rank < 2);
      bar.classList.toggle("chosen", name === row.expression);
    });
  }

  #showHead({ yaw, pitch }) {
    // Positive yaw faces the picture's left, and positive pitch looks up.
    const [x, y] = [yaw, pitch].map((degrees) => -Math.max(-22, Math.min(22, degrees / 2)));
    const [line, dot] = this.element.querySelectorAll(".heading-line, .nose");
    line.x2.baseVal.value = dot.cx.baseVal.value = x;
    line.y2.baseVal.value = dot.cy.baseVal.value = y;
  }

  // A doubtful face has half the height.
  #drawExpressions() {
    const colours = new Map(this.#setup.colours.map(([name, light, dark]) => [name, darkTheme.matches ? dark : light]));
    this.#drawStrip(this.element.querySelector(".history"), (row) => [colours.get(row.expression), 0, row.status === "ok" ? 1 : 0.5]);
  }

  // A number is a bar from 0, a flag fills the height, and each state has a level of its own.
  #drawMeasures() {
    const grey = darkTheme.matches ? "#9aa2ad" : "#5d6570";
    for (const [measure, line] of this.#lines) {
      const { name, kind, states, scale } = measure;
      const height = (value) => (value - scale[0]) / (scale[1] - scale[0]);
      const span = (value) => (kind === "state" ? [0, 1].map((end) => (states.indexOf(value) + end) / states.length) : [height(0), height(Number(value))]);
      line.querySelector(".value").textContent = readout(measure, this.#history.at(-1)?.row);
      this.#drawStrip(line.querySelector("canvas"), (row) => (row[name] === null ? null : [grey, ...span(row[name])]));
    }
  }

  // `barOf` gives a row's colour and the two shares of the height between which to fill, or null.
  #drawStrip(canvas, barOf) {
    const pen = canvas.getContext("2d");
    const across = (moment) => Math.round(canvas.width * (1 + (moment - this.lastSeen) / HISTORY_SECONDS));
    pen.clearRect(0, 0, canvas.width, canvas.height);
    for (const { start, end, row } of this.#history) {
      const bar = across(end) > across(start) && barOf(row);
      if (!bar) continue;
      const [colour, ...ends] = bar;
      // Even 0 leaves a line, so that it can be told from an unknown value.
      const tall = Math.max(Math.abs(ends[1] - ends[0]) * canvas.height, 2);
      pen.fillStyle = colour;
      pen.fillRect(across(start), canvas.height * (1 - Math.min(...ends)) - tall, across(end) - across(start), tall);
    }
  }

  #write(selector, text) {
    this.element.querySelector(selector).textContent = text;
  }
}
