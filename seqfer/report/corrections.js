// The user's corrections: kept in the browser under this analysis's token, and saved as the table that `summarize` reads.

const CORRECTION_COLUMNS = ["video", "face", "start", "end", "expression", "name", "same_as", "exclude", "results"];
const STORAGE_KEY = `seqfer corrections v1 ${data.token} ${data.episodesHash} ${data.name}`;
const FORMULA = /^(?![+-][0-9]*[.,]?[0-9]+$)[=+\-@\t\r]/; // as in support/sheets/writing.py

class Corrections {
  rows = [];
  isKept = true;
  onchange = () => {};
  #saved = "[]";

  constructor() {
    this.#load();
    addEventListener("storage", ({ key }) => {
      if (key !== STORAGE_KEY) return;
      this.#load(); // another tab shows the same report
      this.onchange();
    });
    addEventListener("beforeunload", (event) => !this.isKept && !this.isSaved && event.preventDefault());
  }

  get isSaved() {
    return this.#saved === JSON.stringify(this.rows);
  }

  add(row) {
    this.rows.push(row);
    this.#store();
  }

  remove(row = this.rows.at(-1)) {
    this.rows = this.rows.filter((each) => each !== row);
    this.#store();
  }

  save() {
    const cellsOf = (row) => CORRECTION_COLUMNS.map((column) => ({ video: data.name, results: data.token, ...row })[column] ?? "");
    const lines = [CORRECTION_COLUMNS, ...this.rows.map(cellsOf)].map((cells) => `${cells.map(csvCell).join(",")}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "text/csv;charset=utf-8" }));
    element("a", { href, download: `${data.name.replace(/(?<=.)\.[^.]*$/, "")}.corrections.csv` }).click();
    this.#saved = JSON.stringify(this.rows);
    this.#store();
  }

  #load() {
    try {
      const kept = JSON.parse(localStorage.getItem(STORAGE_KEY));
      [this.rows, this.#saved] = [kept?.rows ?? [], kept?.saved ?? "[]"];
    } catch {
      this.isKept = false;
    }
  }

  #store() {
    try {
      if (this.rows.length || !this.isSaved) localStorage.setItem(STORAGE_KEY, JSON.stringify({ rows: this.rows, saved: this.#saved }));
      else localStorage.removeItem(STORAGE_KEY);
      this.isKept = true;
    } catch {
      this.isKept = false; // storage is forbidden or full
    }
    this.onchange();
  }
}

function csvCell(value) {
  const text = `${FORMULA.test(value) ? "'" : ""}${value}`.replace(/\r\n?/g, "\n");
  return /[",;\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// The cells that say which frames a correction covers: `end` is where the last of them ends.
const stretchCells = (first, last) => ({ start: Number(edges[first].toFixed(6)), end: Number(endOf(last).toFixed(6)) });
