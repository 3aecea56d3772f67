// The questions, with a key for each choice. The keys follow the keyboard's rows.

const TICK_KEYS = [..."QWERTYUIOP"];
const PART_KEYS = [..."ASDFGHJKLZXCVBNM"];

export const byId = (id) => document.getElementById(id);
const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true);
const inputs = (name) => [...document.getElementsByName(name)];
const chosen = (name) => inputs(name).filter((input) => input.checked).map((input) => input.value);

function keyOf({ key, code, shiftKey }) {
  if (/^[0-9]$/.test(key)) return key;
  // Where the key gives no Latin letter or digit, as on a Greek or French keyboard, its place counts.
  const name = /^[a-z]$/i.test(key) ? key.toUpperCase() : /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return shiftKey && TICK_KEYS.includes(name) ? `⇧${name}` : name;
}

function naturalWidth(label) {
  label.style.width = "max-content";
  const { width } = label.getBoundingClientRect();
  label.style.width = "";
  return Math.ceil(width);
}

export class Form {
  #byKey = new Map();
  #parts;

  constructor({ expressions, parts }) {
    this.#parts = Object.keys(parts);
    const tickKeys = [...TICK_KEYS, ...TICK_KEYS.map((key) => `⇧${key}`)];
    for (const name of expressions) byId("ticks").append(this.#choice("checkbox", "tick", name, name, tickKeys.shift()));
    // The columns are as wide as the longest name, so that none breaks inside a word.
    byId("ticks").style.setProperty("--widest", `${Math.max(...[...byId("ticks").children].map(naturalWidth))}px`);
    const partKeys = [...PART_KEYS];
    for (const [part, states] of Object.entries(parts)) {
      const row = copyOf("part");
      const [heading, choices] = row.children;
      heading.textContent = choices.ariaLabel = part;
      choices.append(...states.map((state) => this.#choice("radio", part, state, state.replace("_", " "), partKeys.shift())));
      byId("parts").append(row);
    }
    for (const digit of "012345") byId("confidence").append(this.#choice("radio", "confidence", digit, "", digit));
  }

  #choice(type, name, value, text, key = "") {
    const label = copyOf("choice");
    const [input, cap, caption] = label.children;
    Object.assign(input, { type, name, value });
    [cap.textContent, caption.textContent, label.title] = [key, text, text];
    // A second click takes a part's state back, which a radio button alone would not.
    label.addEventListener("click", (event) => {
      if (event.target === input) return;
      event.preventDefault();
      this.#toggle(input);
    });
    if (key) this.#byKey.set(key, input);
    return label;
  }

  #toggle(input) {
    if (input.matches(":disabled")) return;
    input.checked = input.name === "confidence" || !input.checked;
    input.parentElement.scrollIntoView({ block: "nearest" });
  }

  // What pressing the key does, if it is one of the form's.
  actionOf(event) {
    const key = keyOf(event);
    const input = this.#byKey.get(key) ?? this.#byKey.get(key?.replace("⇧", ""));
    return input && (() => this.#toggle(input));
  }

  get answer() {
    const parts = this.#parts.flatMap((part) => chosen(part).map((state) => [part, state]));
    return { ticks: chosen("tick"), confidence: chosen("confidence").map(Number)[0], parts: Object.fromEntries(parts) };
  }

  set answer(answer) {
    for (const input of inputs("tick")) input.checked = answer?.ticks.includes(input.value);
    for (const input of inputs("confidence")) input.checked = Number(input.value) === answer?.confidence;
    for (const input of this.#parts.flatMap(inputs)) input.checked = input.value === answer?.parts[input.name];
  }

  // What the answer still needs, if anything.
  get lack() {
    const { ticks, confidence } = this.answer;
    if (!ticks.length && confidence !== 0) return "Tick an expression, or give confidence 0 if none is visible.";
    if (ticks.length && confidence === 0) return "Confidence 0 means that none is visible: raise it, or take the ticks back.";
    return confidence === undefined ? "Give a confidence from 0 to 5." : "";
  }
}
