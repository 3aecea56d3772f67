// Joins the parts, the buttons and the keys.

const player = new Player();
const list = new EpisodeList(goTo);
const charts = new Charts((frame, face) => {
  charts.choose(face);
  player.seek(frame);
});

function refresh() {
  const { frame } = player;
  drawStage(player);
  charts.follow(edges[frame]);
  list.follow(charts.face, frame);
  showReading(charts.face, frame, list.current);
  $("#time").textContent = clock(edges[frame]);
  $("#frame").textContent = `frame ${frame}`;
  $("#play").classList.toggle("on", player.playing);
}

function goTo(episode) {
  if (!episode) return;
  charts.choose(faces.find(({ number }) => number === episode.face));
  player.seek(frameAt(episode.apex));
}

function stepEpisode(direction) {
  // The first step goes to the apex of the episode that the video opens in.
  const opening = direction > 0 && player.frame === 0 && list.current && frameAt(list.current.apex) > 0;
  goTo(opening ? list.current : list.neighbour(direction, player.frame));
}

function playEpisode() {
  const episode = list.current ?? list.neighbour(1, player.frame);
  if (!episode) return;
  goTo(episode);
  player.seek(episode.start_frame);
  player.play(episode.end_frame);
}

function stepFrame(direction) {
  player.pause();
  player.seek(player.frame + direction);
}

function nextFace() {
  charts.choose(faces[(faces.indexOf(charts.face) + 1) % faces.length]);
  refresh();
}

const ACTIONS = [
  ["#previous", ["ArrowLeft", "ArrowUp"], () => stepEpisode(-1)],
  ["#next", ["ArrowRight", "ArrowDown"], () => stepEpisode(1)],
  ["#play, #stage", [" "], () => player.toggle()],
  ["#zoom-in", ["+", "="], () => charts.zoom(0.5)],
  ["#zoom-out", ["-"], () => charts.zoom(2)],
  ["#zoom-all", ["0"], () => charts.show(0, duration)],
  [null, ["Enter"], playEpisode],
  [null, [","], () => stepFrame(-1)],
  [null, ["."], () => stepFrame(1)],
  [null, ["f", "F"], nextFace],
];
for (const [selector, , action] of ACTIONS) for (const target of selector ? document.querySelectorAll(selector) : []) target.onclick = action;

document.onkeydown = (event) => {
  const { key, target } = event;
  // A control that was reached with Tab keeps its own keys. One that was clicked gives up the focus, below.
  const taken = target.matches("select") || (target.matches("button, input") && [" ", "Enter"].includes(key));
  const action = ACTIONS.find(([, keys]) => keys.includes(key))?.[2];
  if (!action || taken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};
document.onclick = ({ detail, target }) => {
  if (!detail || target.closest("select")) return;
  // At once, as a key can overtake a timer. But a label hands the focus to its box only after the click.
  document.activeElement.blur();
  if (target.closest("label")) setTimeout(() => document.activeElement.blur());
};

$("#speed").onchange = ({ target }) => {
  player.setSpeed(Number(target.value));
  target.blur();
};
$("#points").onchange = player.onchange = refresh;
new ResizeObserver(refresh).observe(stage);
refresh();
document.body.dataset.ready = "true";
