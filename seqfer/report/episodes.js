// The list of episodes, with each one's apex and votes, and the filters above it.

class EpisodeList {
  current = null;
  #shown = episodes;
  #cards = new Map();

  constructor(onpick) {
    for (const episode of episodes) {
      const card = makeCard(episode);
      card.onclick = () => onpick(episode);
      this.#cards.set(episode, card);
    }
    $("#episodes").append(...this.#cards.values());
    for (const { name, colour } of classes) this.#addFilter(name, colour, (episode) => episode.expression === name);
    this.#addFilter("SVM ruled", null, (episode) => episode.decided_by === "svm");
    $("#no-episodes").hidden = episodes.length > 0;
  }

  // Marks the episode that this face is in at this frame, if any.
  follow(face, frame) {
    const holds = (each) => each && each.face === face?.number && each.start_frame <= frame && frame <= each.end_frame;
    if (holds(this.current)) return;
    this.#cards.get(this.current)?.removeAttribute("aria-current");
    this.current = episodes.find(holds) ?? null;
    this.#cards.get(this.current)?.setAttribute("aria-current", "true");
    // Only the list scrolls: on a narrow page, scrollIntoView would take the video out of sight.
    const [list, card] = [$("#episodes"), this.#cards.get(this.current)];
    if (!card || card.hidden) return;
    const top = card.offsetTop - list.offsetTop;
    list.scrollTop = clamp(list.scrollTop, top + card.offsetHeight - list.clientHeight, top);
  }

  // The listed episode after (1) or before (-1) the current one or, outside any, this frame.
  neighbour(direction, frame) {
    const offset = (each) => (this.current ? each.episode - this.current.episode : each.start_frame - frame || direction);
    return direction > 0 ? this.#shown.find((each) => offset(each) > 0) : this.#shown.findLast((each) => offset(each) < 0);
  }

  #addFilter(name, colour, passes) {
    const count = episodes.filter(passes).length;
    if (!count) return;
    const swatch = element("i", { className: "swatch", hidden: !colour });
    swatch.style.setProperty("--colour", colour);
    const button = element("button", { ariaPressed: "false", title: "List only these" }, swatch, element("bdi", {}, name), ` ${count}`);
    button.onclick = () => {
      const chosen = button.ariaPressed === "false";
      for (const each of $("#filters").children) each.ariaPressed = `${chosen && each === button}`;
      this.#shown = chosen ? episodes.filter(passes) : episodes;
      for (const [episode, card] of this.#cards) card.hidden = chosen && !passes(episode);
    };
    $("#filters").append(button);
  }
}

function makeCard(episode) {
  const card = $("#card").content.firstElementChild.cloneNode(true);
  const { colour, ink } = classNamed.get(episode.expression);
  card.style.setProperty("--colour", colour);
  card.style.setProperty("--text", ink);
  if (episode.picture) $("img", card).src = episode.picture;
  $(".name", card).textContent = episode.expression;
  $(".who", card).textContent = `#${episode.episode}${faces.length > 1 ? `, face ${episode.face}` : ""}`;
  $(".when", card).textContent = `${clock(episode.start, 1)} – ${clock(episode.stop, 1)}  (${(episode.stop - episode.start).toFixed(1)} s)`;
  const doubted = doubtfulShare(episode);
  $(".sure", card).textContent =
    `confidence ${percent(episode.confidence)}\nintensity ${percent(episode.intensity)}${doubted >= 0.01 ? `, ${percent(doubted)} doubtful` : ""}`;
  for (const member of ["hmm", "knn", "svm"]) {
    const [cell, vote] = [$(`.${member}`, card), episode[member]];
    $("bdi", cell).textContent = cell.title = vote ?? "not asked";
    if (vote !== null) cell.style.setProperty("--vote", classNamed.get(vote).colour);
    else if (episode.decided_by) cell.classList.add("unasked");
    else cell.remove(); // the method has no such member
  }
  if (episode.decided_by === "svm") $(".svm", card).classList.add("ruled");
  return card;
}

function doubtfulShare(episode) {
  const face = faces.find(({ number }) => number === episode.face);
  const statuses = face.status.subarray(rowOf(face, episode.start_frame), rowOf(face, episode.end_frame) + 1);
  return statuses.filter((status) => data.statuses[status] !== "ok").length / statuses.length;
}
