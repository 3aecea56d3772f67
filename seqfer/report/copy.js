// Checks a video that the user has chosen against the one that was analysed.

const MOST_SECONDS_SHORTER = 0.5; // a converter may drop a few frames at the end
const MOST_SECONDS_LONGER = 2; // the sound may outlast the picture
const MOST_SHAPE_CHANGE = 0.03; // encoders round the sides to even numbers, or to blocks of 16
const THUMBNAIL_SIDE = 24; // so coarse that compression and scaling leave no trace
const MOST_GREY_LEVELS_APART = 18; // root mean square; an overlay's marks stay under it

// Why the video, which stands at its first frame, seems to be another one; or "".
async function mismatchOf(video, start) {
  const length = video.duration - start;
  // A browser's `duration` may or may not include the time before the first frame.
  if (Number.isFinite(length) && (video.duration < duration - MOST_SECONDS_SHORTER || length > duration + MOST_SECONDS_LONGER))
    return `it lasts ${clock(length, 1)}, not ${clock(duration, 1)}`;
  if (Math.abs(video.videoWidth / video.videoHeight / (data.size[0] / data.size[1]) - 1) > MOST_SHAPE_CHANGE) return "its picture has another shape";
  const [frame, src] = data.snapshots[0] ?? [];
  if (frame !== 0) return "";
  const [shown, snapshot] = [thumbnail(video), element("img", { src })];
  await snapshot.decode();
  const distance = Math.hypot(...thumbnail(snapshot).map((grey, at) => grey - shown[at])) / THUMBNAIL_SIDE;
  return distance > MOST_GREY_LEVELS_APART ? "it begins with another picture" : "";
}

// Grey levels about their mean, since a conversion may change the brightness.
function thumbnail(source) {
  const block = 8;
  const side = THUMBNAIL_SIDE * block;
  const pen = element("canvas", { width: side, height: side }).getContext("2d");
  pen.drawImage(source, 0, 0, side, side);
  const pixels = pen.getImageData(0, 0, side, side).data;
  const greys = new Float32Array(THUMBNAIL_SIDE ** 2);
  for (let at = 0; at < side * side; at++)
    greys[Math.floor(at / side / block) * THUMBNAIL_SIDE + Math.floor((at % side) / block)] += pixels[4 * at + 1] / block ** 2;
  const mean = greys.reduce((sum, grey) => sum + grey) / greys.length;
  return greys.map((grey) => grey - mean);
}
