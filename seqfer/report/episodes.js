// The list of episodes, with each one's apex and votes, and the filters above it.

const LARGE_SHARE = 0.25; // from here on, a flag such as speech may be what the model took for an expression
const KINDS = [
  ...labels.map((label) => ({ name: label.name, label, passes: (episode) => episode.label === label })),
  { name: "SVM ruled", passes: ({ found, isCorrected }) => !isCorrected && found.decided_by === "svm" },
  { name: "corrected", passes: ({ isCorrected }) => isCorrected },
];

class EpisodeList {
  current = null;
  listed = [];
  #episodes = [];
  #face = null;
  #kind = null;
  #picked = null;
  #cards = new WeakMap();
  #handlers;

  // The handlers: `onpick(episode)` and `onplay(episode)`.
  constructor(handlers) {
    this.#handlers = handlers;
  }

  set episodes(episodes) {
    this.#episodes = episodes;
    this.#render();
  }

  // Lists one person's episodes, or with null everyone's.
  get face() {
    return this.#face;
  }

  set face(face) {
    if (faces.length < 2 || face === this.#face) return;
    this.#face = face;
    this.#render();
  }

  // Marks the episode that this face is in at this frame, if any.
  follow(face, frame) {
    const episode = episodeAt(face, frame);
    if (episode === this.current) return;
    this.#cards.get(this.current)?.removeAttribute("aria-current");
    this.current = episode;
    if (episode !== this.#picked) this.#picked = null;
    this.#markCurrent();
  }

  // Notes where the user has stepped to. The keyboard's focus follows, so that Enter acts on this episode.
  pick(episode) {
    this.#picked = episode;
    if (document.activeElement !== document.body) this.#cards.get(episode)?.focus({ preventScroll: true });
  }

  forgetPick() {
    this.#picked = null;
  }

  // The listed episode after (1) or before (-1) the one that was picked, or else the nearest apex in that direction.
  neighbour(direction, frame) {
    const at = this.listed.indexOf(this.#picked);
    if (at >= 0) return this.listed[at + direction];
    return direction > 0 ? this.listed.find(({ apex }) => apex > frame || frame === 0) : this.listed.findLast(({ apex }) => apex < frame);
  }

  #render() {
    const own = this.#episodes.filter(({ face }) => !this.#face || face.person === this.#face.person);
    this.listed = this.#kind ? own.filter(this.#kind.passes) : own;
    const cards = document.createDocumentFragment();
    const { scrollTop } = $("#episodes");
    for (const episode of this.listed) cards.append(this.#cardOf(episode));
    $("#episodes").replaceChildren(cards);
    $("#episodes").scrollTop = scrollTop;
    $("#no-episodes").hidden = this.listed.length > 0;
    this.#markCurrent();

    const focused = [...$("#filters").children].indexOf(document.activeElement);
    const kinds = KINDS.map((kind) => [kind, own.filter(kind.passes).length]).filter(([kind, count]) => count || kind === this.#kind);
    $("#filters").replaceChildren(
      element("h2", {}, "Episodes"),
      ...(this.#face ? [filterButton(`${titleOf(this.#face.person)} ×`, "List every face's episodes (A)", true, () => (this.face = null))] : []),
      ...kinds.map(([kind, count]) => {
        const toggle = () => {
          this.#kind = kind === this.#kind ? null : kind;
          this.#render();
        };
        return filterButton(`${kind.name} ${count}`, "List only these", kind === this.#kind, toggle, kind.label);
      }),
    );
    $("#filters").children[focused]?.focus();
  }

  #cardOf(episode) {
    if (!this.#cards.has(episode)) {
      // A click that comes from the keyboard has no count of clicks.
      const onclick = ({ detail }) => this.#handlers[detail === 1 ? "onpick" : "onplay"](episode);
      this.#cards.set(episode, Object.assign(makeCard(episode), { onclick }));
    }
    const card = this.#cards.get(episode);
    const { face, found } = episode;
    $(".who", card).textContent = [found && `#${found.episode}`, (faces.length > 1 || face.name) && titleOf(face)].filter(Boolean).join(", ");
    return card;
  }

  // Tab stops at one card alone; the arrow keys reach the others.
  #markCurrent() {
    const card = this.#cards.get(this.current);
    card?.setAttribute("aria-current", "true");
    $(".card[tabindex='0']")?.setAttribute("tabindex", "-1");
    (card?.isConnected ? card : $("#episodes .card"))?.setAttribute("tabindex", "0");
    if (card?.isConnected) reveal(card);
  }
}

function filterButton(text, title, isPressed, onclick, label) {
  const swatch = element("i", { className: "swatch", hidden: !label });
  if (label) swatch.style.setProperty("--colour", cssColour(label));
  return element("button", { ariaPressed: isPressed, title, onclick }, swatch, element("bdi", {}, text));
}

function makeCard(episode) {
  const { label, found, picture, first, last } = episode;
  const card = $("#card").content.firstElementChild.cloneNode(true);
  card.style.setProperty("--colour", cssColour(label));
  card.style.setProperty("--text", label.ink);
  if (picture) $("img", card).src = picture;
  $(".name", card).textContent = label.name;
  $(".when", card).textContent = `${clock(edges[first], 1)} – ${clock(endOf(last), 1)}  (${(endOf(last) - edges[first]).toFixed(1)} s)`;
  $(".sure", card).textContent = remarksOn(episode).join("\n");
  for (const member of ["hmm", "knn", "svm"]) {
    const [cell, vote] = [$(`.${member}`, card), found?.[member]];
    $("bdi", cell).textContent = cell.title = vote ?? "not asked";
    if (vote) cell.style.setProperty("--vote", cssColour(labelNamed.get(vote)));
    else if (found?.decided_by) cell.classList.add("unasked");
    else cell.remove(); // the method has no such member
  }
  if (found?.decided_by === "svm") $(".svm", card).classList.add("ruled");
  return card;
}

function remarksOn({ face, found, label, first, last, isCorrected }) {
  if (isCorrected) return [found && found.expression !== label.name ? `corrected from ${found.expression}` : "corrected"];
  const statuses = face.status.subarray(...rowsIn(face, first, last));
  const doubted = statuses.filter((status) => data.statuses[status] !== "ok").length / statuses.length;
  // Where the episodes have a column with a flag's name, it is that flag's share of the episode.
  const flags = measures.filter(({ kind, name }) => kind === "flag" && found[name] >= LARGE_SHARE);
  const shares = [...(doubted >= 0.01 ? [`${percent(doubted)} doubtful`] : []), ...flags.map(({ name, label }) => `${percent(found[name])} ${label.toLowerCase()}`)];
  return [`confidence ${percent(found.confidence)}`, `intensity ${percent(found.intensity)}`, shares.join(", ")];
}
