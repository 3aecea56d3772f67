// Works out what the page shows: the model's results with the corrections applied in order. The results stay as they are.

const LEFT_OUT = -1; // in the place of a label's index
const NEUTRAL_INDEX = labels.indexOf(NEUTRAL);
const givenNames = JSON.parse($("#names").textContent);

for (const face of faces) {
  face.modelRuns = runsOf(face, face.expression);
  face.doubts = runsOf(face, face.status).filter(({ value }) => data.statuses[value] !== "ok");
  face.modelEpisodes = [];
}
for (const found of data.episodes) {
  const face = faceNumbered.get(found.face);
  face?.modelEpisodes.push({ face, found, picture: found.picture, label: labelNamed.get(found.expression), first: found.start_frame, last: found.end_frame, apex: frameAt(found.apex) });
}

// Gives each face its `person`, `name`, `droppedBy`, `labels`, `runs` and `episodes`, and returns all the episodes.
function applyCorrections(rows) {
  for (const face of faces) Object.assign(face, { person: face, name: givenNames[face.number], droppedBy: null });
  const stretches = new Map(faces.map((face) => [face, []]));
  for (const row of rows) {
    const face = faceNumbered.get(row.face);
    const other = faceNumbered.get(row.same_as);
    // Once ids are joined, a correction of one is a correction of all.
    const ids = faces.filter(({ person }) => person === face.person || person === other?.person);
    if ("start" in row) for (const each of ids) stretches.get(each).push(row);
    else if (row.exclude) for (const each of ids) each.droppedBy = row;
    else {
      const changes = { person: (other ?? face).person, name: row.name ?? other.name ?? face.name };
      for (const each of ids) Object.assign(each, changes);
    }
  }
  for (const face of faces) {
    const key = JSON.stringify([face.droppedBy, stretches.get(face)]);
    if (key !== face.appliedKey) relabel(face, stretches.get(face));
    face.appliedKey = key;
  }
  // In the order of their apexes, so that stepping through them never goes back in time.
  return faces.flatMap(({ episodes }) => episodes).sort((one, other) => one.apex - other.apex);
}

function relabel(face, rows) {
  if (!rows.length && !face.droppedBy) return Object.assign(face, { labels: face.expression, runs: face.modelRuns, episodes: face.modelEpisodes });
  const spanOf = ({ start, end }) => rowsIn(face, frameAt(start), frameAt(end - 5e-4));
  face.labels = face.expression.slice();
  for (const row of rows) if (row.expression) face.labels.fill(labels.indexOf(labelNamed.get(row.expression)), ...spanOf(row));
  for (const row of rows) if (row.exclude) face.labels.fill(LEFT_OUT, ...spanOf(row));
  if (face.droppedBy) face.labels.fill(LEFT_OUT);
  face.runs = runsOf(face, face.labels);

  // An episode that no correction touches stays the model's own. What the others leave is divided anew.
  const touched = new Uint8Array(face.frames.length);
  for (const row of rows) touched.fill(1, ...spanOf(row));
  const pieces = face.labels.map((label, row) => (touched[row] ? label : NEUTRAL_INDEX));
  const untouched = face.modelEpisodes.filter(({ first, last }) => {
    const [from, to] = rowsIn(face, first, last);
    const joins = (row, own) => touched[row] && face.labels[row] === face.labels[own];
    if (!touched.subarray(from, to).includes(1) && !joins(from - 1, from) && !joins(to, to - 1)) return !face.droppedBy;
    pieces.set(face.labels.subarray(from, to), from);
    return false;
  });
  const corrected = bridged(face, runsOf(face, pieces)).filter(({ value }) => value !== NEUTRAL_INDEX && value !== LEFT_OUT);
  face.episodes = [...untouched, ...corrected.map((run) => correctedEpisode(face, run))].sort((one, other) => one.first - other.first);
}

// An episode runs on where the face is lost only for a moment.
function bridged(face, runs) {
  const joined = [];
  for (const run of runs) {
    if (joined.at(-1)?.value === run.value && !face.trackletStarts.includes(run.first)) joined.at(-1).last = run.last;
    else joined.push(run);
  }
  return joined;
}

// It keeps the number and votes of the model's episode that it was made from, and the picture too if it holds that apex.
function correctedEpisode(face, { value, first, last }) {
  const overlapping = face.modelEpisodes.filter((each) => each.first <= last && first <= each.last);
  const holds = ({ apex }) => first <= apex && apex <= last;
  const original = overlapping.find(({ label }) => label === labels[value]) ?? overlapping.find(holds);
  const { apex, picture } = original && holds(original) ? original : { apex: (first + last) >> 1 };
  return { face, found: original?.found, picture, label: labels[value], first, last, apex, isCorrected: true };
}

const titleOf = (face) => `${face.name ?? `face ${face.person.number}`}${face.person === face ? "" : ` (id ${face.number})`}`;
const labelAt = (face, row) => labels[face.labels[row]] ?? { name: "left out", light: "#5d6672", dark: "#5d6672", ink: "#fff" };
const episodeAt = (face, frame) => face?.episodes.find(({ first, last }) => first <= frame && frame <= last) ?? null;
