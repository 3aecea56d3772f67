// The tools that make corrections. They act on the marked stretch, or else on the episode at the playhead.

class Editor {
  #corrections;
  #face = null;
  #frame = 0;
  #anchor = null;
  #otherEnd = null;

  constructor(corrections) {
    this.#corrections = corrections;
    if (!faces.length) for (const tool of $(".tools").children) tool.disabled = true;
    $("#relabel").append(placeholder("Label as…"), ...labels.map(({ name }, at) => new Option(at < 9 ? `${name} (${at + 1})` : name, at)));
    $("#relabel").onchange = ({ target }) => {
      this.label(labels[target.value]);
      target.value = "";
    };
    $("#same-as").onchange = ({ target }) => this.#add({ same_as: Number(target.value) });
    $("#name").onchange = ({ target }) => this.#name(target.value.trim());
    $("#name").onkeydown = ({ key, target, isComposing }) => {
      if (key === "Escape") target.value = this.#face.name ?? "";
      if (!isComposing && ["Enter", "Escape"].includes(key)) target.blur();
    };
  }

  // Until its second end is set, a mark reaches to the playhead.
  get mark() {
    const ends = [this.#anchor, this.#otherEnd ?? this.#frame];
    return this.#anchor === null ? null : { first: Math.min(...ends), last: Math.max(...ends) };
  }

  setMark(first = null, last = null) {
    [this.#anchor, this.#otherEnd] = [first, last];
  }

  markHere() {
    if (this.#anchor === null) this.setMark(this.#frame);
    else if (this.#otherEnd === null) this.#otherEnd = this.#frame;
    else this.setMark();
  }

  label(label) {
    const subject = this.#subject;
    if (label && subject && subject.label !== label) this.#add({ ...stretchCells(subject.first, subject.last), expression: label.name });
  }

  leaveOut() {
    const subject = this.#subject;
    if (subject) this.#add({ ...stretchCells(subject.first, subject.last), exclude: "yes" });
  }

  // Moves an episode's start (-1) or end (1) to the playhead: inwards it trims, and outwards it extends.
  moveEdge(side) {
    const [episode, frame] = [this.#episodeWithEdge(side), this.#frame];
    if (!episode) return;
    const { first, last, label } = episode;
    if (frame < first || frame > last) this.#add({ ...stretchCells(Math.min(frame, first), Math.max(frame, last)), expression: label.name });
    else this.#add({ ...(side < 0 ? stretchCells(first, frame - 1) : stretchCells(frame + 1, last)), expression: NEUTRAL.name });
  }

  toggleDropped() {
    if (this.#face.droppedBy) this.#corrections.remove(this.#face.droppedBy);
    else this.#add({ exclude: "yes" });
  }

  follow(face, frame) {
    const isNewFace = face !== this.#face;
    [this.#face, this.#frame] = [face, frame];
    if (isNewFace) this.render();
    const [subject, mark] = [this.#subject, this.mark];
    const when = subject && `${clock(edges[subject.first], 1)} – ${clock(endOf(subject.last), 1)}`;
    $("#subject span").textContent = subject ? `${subject.label?.name ?? "the marked stretch"}, ${when}` : "an episode, or mark a stretch";
    for (const id of ["#relabel", "#delete", "#leave-out"]) $(id).disabled = !subject;
    $("#start-here").disabled = !this.#episodeWithEdge(-1);
    $("#end-here").disabled = !this.#episodeWithEdge(1);
    $("#mark").textContent = !mark ? "Mark from here" : this.#otherEnd === null ? "Mark to here" : "Unmark";
  }

  render() {
    const [face, corrections] = [this.#face, this.#corrections];
    $("#corrections").hidden = !face;
    if (!face) return;
    const { rows } = corrections;
    const others = faces.filter((other) => other === other.person && other !== face.person && !seenTogether(face.person, other));
    $("#same-as").replaceChildren(placeholder("Same as…"), ...others.map((other) => new Option(titleOf(other), other.number)));
    $("#same-as").disabled = !others.length;
    $("#name").value = face.name ?? "";
    $("#drop-face").textContent = face.droppedBy ? "Keep face" : "Leave face out";
    $("#undo").disabled = $("#history").hidden = !rows.length;
    $("#save").disabled = !rows.length && corrections.isSaved;
    $("#save").classList.toggle("due", !corrections.isSaved);
    $("#not-kept").hidden = corrections.isKept || corrections.isSaved;
    $("#history summary").textContent = `${rows.length} correction${rows.length === 1 ? "" : "s"}, ${corrections.isSaved ? "saved" : "not saved as a table yet"}`;
    const undo = (row) => element("button", { title: "Undo this one", ariaLabel: "Undo this one", onclick: () => corrections.remove(row) }, "×");
    $("#history ol").replaceChildren(...rows.toReversed().map((row) => element("li", {}, element("bdi", {}, inWords(row)), undo(row))));
  }

  get #subject() {
    const [face, mark] = [this.#face, this.mark];
    if (!mark) return episodeAt(face, this.#frame);
    const [from, to] = face ? rowsIn(face, mark.first, mark.last) : [];
    return from < to && !face.droppedBy ? { first: face.frames[from], last: face.frames[to - 1] } : null;
  }

  // Between episodes, a start is the next one's and an end the last one's.
  #episodeWithEdge(side) {
    const [face, frame] = [this.#face, this.#frame];
    if (rowOf(face, frame) < 0) return null;
    const episode = side < 0 ? face.episodes.find(({ last }) => last >= frame) : face.episodes.findLast(({ first }) => first <= frame);
    return episode?.[side < 0 ? "first" : "last"] === frame ? null : episode;
  }

  // The table cannot say "no name", so an emptied box takes back the names that were given here.
  #name(name) {
    const { person } = this.#face;
    if (name) return this.#add({ name });
    for (const row of this.#corrections.rows) if (row.name && faceNumbered.get(row.face).person === person) this.#corrections.remove(row);
    this.render();
  }

  #add(cells) {
    if ("start" in cells) this.setMark();
    this.#corrections.add({ face: this.#face.number, ...cells });
  }
}

// Two people who are in view at once cannot be one.
function seenTogether(one, other) {
  const idsOf = (person) => faces.filter((face) => face.person === person);
  const overlap = (face, second) => face.modelRuns.some(({ first, last }) => lastUpTo(second.frames, last) > lastUpTo(second.frames, first - 1));
  return idsOf(one).some((face) => idsOf(other).some((second) => overlap(face, second)));
}

function inWords(row) {
  const when = "start" in row ? `, ${clock(row.start, 1)} – ${clock(row.end, 1)}` : "";
  const what = row.exclude ? "left out" : row.same_as ? `the same as face ${row.same_as}` : (row.expression ?? `named ${row.name}`);
  return `face ${row.face}${when}: ${what}`;
}
