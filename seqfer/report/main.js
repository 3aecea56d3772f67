// Joins the parts, the buttons and the keys.

const corrections = new Corrections();
const player = new Player();
const editor = new Editor(corrections);
const list = new EpisodeList({ onpick: goTo, onplay: playEpisode });
let beforeClick = null;
const charts = new Charts({
  onchoose: (face) => choose(face, list.face === face ? null : face),
  onseek(frame, face) {
    beforeClick = { frame: player.frame, face: charts.face, listed: list.face };
    if (face) choose(face);
    list.forgetPick();
    player.seek(frame);
  },
  onmark(first, last, face) {
    if (face) choose(face);
    editor.setMark(first, last);
    refresh();
  },
  // The first of the two clicks has already moved the playhead, and is taken back.
  ondoubleclick() {
    charts.show(0, duration);
    if (!beforeClick) return;
    choose(beforeClick.face, beforeClick.listed);
    player.seek(beforeClick.frame);
  },
});

function refresh() {
  const [{ frame }, { face }] = [player, charts];
  drawStage(player, face);
  editor.follow(face, frame);
  charts.follow(frame, editor.mark);
  list.follow(face, frame);
  showReading(face, frame, list.current);
  $("#time").textContent = clock(edges[frame]);
  $("#frame").textContent = `frame ${frame}`;
  $("#play").classList.toggle("on", player.playing);
}

// Shows a face's reading and curves, and narrows the list to the `listed` one.
function choose(face, listed = face) {
  charts.choose(face);
  list.face = listed;
  refresh();
}

function goTo(episode, frame = episode?.apex) {
  if (!episode) return;
  charts.choose(episode.face);
  player.seek(frame);
  list.pick(episode);
}

// After zooming in elsewhere, the keys start from what is in view and not from the playhead.
const startingFrame = () => (charts.shows(player.frame) ? player.frame : frameAt(charts.range[0]));

function stepEpisode(direction) {
  if (!charts.shows(player.frame)) list.forgetPick();
  goTo(list.neighbour(direction, startingFrame()));
}

function playEpisode(episode) {
  const frame = startingFrame();
  const ahead = list.listed.filter(({ last }) => last >= frame);
  const own = ahead.find(({ face }) => face === charts.face);
  episode ??= own?.first <= frame ? own : ahead[0];
  if (!episode) return;
  goTo(episode, episode.first);
  if (episode.last > episode.first) player.play(episode.last);
}

function togglePlay() {
  if (player.playing) return player.pause();
  if (!charts.shows(player.frame)) player.seek(startingFrame());
  player.play();
}

function stepFrame(direction) {
  player.pause();
  player.seek(player.frame + direction);
}

// Each action's button, if it has one, and its keys. A key does nothing while its button is disabled.
const ACTIONS = [
  ["#previous", ["ArrowLeft", "ArrowUp"], () => stepEpisode(-1)],
  ["#next", ["ArrowRight", "ArrowDown"], () => stepEpisode(1)],
  ["#play", [" "], togglePlay],
  ["#play-episode", ["Enter"], () => playEpisode()],
  ["#zoom-in", ["+", "="], () => charts.zoom(0.5)],
  ["#zoom-out", ["-"], () => charts.zoom(2)],
  ["#zoom-all", ["0"], () => charts.show(0, duration)],
  [null, [","], () => stepFrame(-1)],
  [null, ["."], () => stepFrame(1)],
  [null, ["f"], () => choose(faces[(faces.indexOf(charts.face) + 1) % faces.length])],
  [null, ["a"], () => (list.face = null)],
  ...labels.slice(0, 9).map((label, at) => [null, [`${at + 1}`], () => editor.label(label)]),
  ["#delete", ["Delete", "Backspace"], () => editor.label(NEUTRAL)],
  ["#leave-out", ["x"], () => editor.leaveOut()],
  ["#drop-face", ["Shift+x"], () => editor.toggleDropped()],
  ["#start-here", ["s"], () => editor.moveEdge(-1)],
  ["#end-here", ["e"], () => editor.moveEdge(1)],
  ["#mark", ["m"], () => (editor.markHere(), refresh())],
  [null, ["Escape"], () => (editor.setMark(), refresh())],
  [null, ["n"], () => ($("#name").focus(), $("#name").select())],
  [null, ["j"], () => $("#same-as").disabled || ($("#same-as").focus(), $("#same-as").showPicker?.())],
  ["#undo", ["z", "Ctrl+z"], () => corrections.remove()],
  ["#save", ["Ctrl+s"], () => ($("#name").blur(), corrections.save())],
];
for (const [selector, , action] of ACTIONS) if (selector) $(selector).onclick = action;

document.onkeydown = (event) => {
  const { key, target } = event;
  const [isLetter, isCtrl] = [/^[a-z]$/i.test(key), event.ctrlKey || event.metaKey];
  const name = `${isCtrl ? "Ctrl+" : ""}${isLetter && event.shiftKey ? "Shift+" : ""}${isLetter ? key.toLowerCase() : key}`;
  const [selector, , action] = ACTIONS.find(([, keys]) => keys.includes(name)) ?? ACTIONS.find(([, keys]) => keys.includes(name.replace("Shift+", "")) && !isCtrl) ?? [];
  // A control that was reached with Tab keeps its own keys. One that was clicked gives up the focus, below.
  const ownKeys = target.matches(".card") ? ["Enter"] : target.matches("button, input, summary") ? [" ", "Enter"] : [];
  const isTaken = target.matches("select, #name") ? selector !== "#save" : ownKeys.includes(key);
  if (!action || isTaken || event.altKey) return;
  event.preventDefault();
  if (!selector || !$(selector).disabled) action();
};
document.onclick = ({ detail, target }) => {
  if (!detail || target.closest("select, #name")) return;
  // At once, as a key can overtake a timer. But a label hands the focus to its box only after the click.
  document.activeElement.blur();
  if (target.closest("label")) setTimeout(() => document.activeElement.blur());
};
document.onchange = ({ target }) => target.matches("select") && target.blur();

stage.onclick = (event) => {
  const face = faces.length > 1 && faceUnder(event);
  if (face) choose(face);
  else togglePlay();
};
$("#speed").onchange = ({ target }) => player.setSpeed(Number(target.value));
$("#points").onchange = player.onchange = refresh;
corrections.onchange = () => {
  list.episodes = applyCorrections(corrections.rows);
  editor.render();
  charts.draw();
  refresh();
};
list.episodes = applyCorrections(corrections.rows);
choose(faces.reduce((best, each) => (each.frames.length > best.frames.length ? each : best), faces[0]), null);
new ResizeObserver(refresh).observe(stage);
darkTheme.addEventListener("change", refresh);
document.body.dataset.ready = "true";
