// The chosen face's reading in this frame, beside the picture.

const DECISIONS = { agreement: ", by agreement", svm: ", by the SVM" };
const MOST_PROBABILITIES = 8; // more do not fit a laptop's screen, so only the highest are listed

const probabilityLines = classes.map((label) => {
  const line = element("div", { className: "probability", title: label.name }, element("i", { className: "swatch" }), element("bdi", {}, label.name), element("span"));
  line.style.setProperty("--colour", cssColour(label));
  return $("#probabilities").appendChild(line);
});

function showReading(face, frame, episode) {
  const row = rowOf(face, frame);
  const decision = episode?.isCorrected ? "" : (DECISIONS[episode?.found.decided_by] ?? "");
  $("#now-face").textContent = face ? `${face.name ? `${face.name}, face` : "Face"} ${face.number}${decision}` : "";
  $("#now-expression").textContent = row >= 0 ? labelAt(face, row).name : face ? "not seen" : "no face";
  $("#now-note").textContent = row < 0 ? "" : noteAt(face, row);
  $("#now-details").textContent = row < 0 ? "" : detailsAt(face, row);
  const percents = classes.map((_, at) => (row < 0 ? 0 : face.probabilities[row * classes.length + at]));
  const ranking = [...percents.keys()].sort((one, other) => percents[other] - percents[one]);
  ranking.forEach((at, rank) => {
    const line = probabilityLines[at];
    line.hidden = rank >= MOST_PROBABILITIES;
    line.classList.toggle("leading", rank === 0 && row >= 0);
    line.style.setProperty("--share", `${percents[at]}%`);
    line.lastChild.textContent = row < 0 ? "" : `${percents[at]}%`;
  });
}

function noteAt(face, row) {
  if (face.labels[row] !== face.expression[row]) return `the model read ${classes[face.expression[row]].name}`;
  return doubtAt(face, row) ? `but ${doubtAt(face, row)}` : "";
}

function detailsAt(face, row) {
  const states = measures.filter((measure) => measure.kind === "state" && readout(measure, face, row));
  const phrases = [`intensity ${face.intensity[row]}%`, ...states.map((measure) => `${measure.label.toLowerCase()} ${readout(measure, face, row)}`)];
  return phrases.join("\n");
}
