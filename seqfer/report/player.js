// Keeps the current frame: from the video where the browser can play it, and from a clock of its own otherwise.

class Player {
  frame = 0;
  playing = false;
  speed = 1;
  hasVideo = false;
  onchange = () => {};
  #video = $("video");
  #start = data.video?.start ?? 0;
  #until = lastFrame;
  #time = 0;
  #tick = 0;

  constructor() {
    const video = this.#video;
    // A browser that knows the sound's codec but not the picture's reports no error, only no width.
    video.onloadeddata = () => this.#use(video.videoWidth > 0);
    video.onerror = () => this.#use(false);
    video.onended = () => this.seek(lastFrame) || this.pause();
    video.onpause = () => this.playing && this.hasVideo && video.paused && this.pause();
    $("#notice input").onchange = ({ target }) => target.files[0] && (video.src = URL.createObjectURL(target.files[0]));
    const shown = (_, { mediaTime }) => {
      if (this.playing && this.hasVideo && !video.seeking) this.#reach(mediaTime - this.#start);
      video.requestVideoFrameCallback(shown);
    };
    video.requestVideoFrameCallback(shown);
    if (data.video) video.src = data.video.link;
    else this.#use(false);
  }

  seek(frame) {
    this.frame = clamp(frame, 0, lastFrame);
    this.#until = lastFrame;
    this.#time = edges[this.frame];
    if (this.hasVideo) this.#video.currentTime = this.#start + (this.#time + edges[this.frame + 1]) / 2;
    this.onchange();
  }

  play(until = lastFrame) {
    if (this.frame === lastFrame) this.seek(0);
    this.#until = until;
    this.playing = true;
    cancelAnimationFrame(this.#tick);
    if (this.hasVideo) this.#video.play().catch(() => {}); // It rejects when paused again at once.
    else this.#runClock(performance.now());
    this.onchange();
  }

  pause() {
    this.playing = false;
    cancelAnimationFrame(this.#tick);
    this.#video.pause();
    this.seek(this.frame); // So that the picture that stays is the one that the points belong to.
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  setSpeed(speed) {
    this.speed = this.#video.playbackRate = this.#video.defaultPlaybackRate = speed;
  }

  #use(hasVideo) {
    this.hasVideo = hasVideo;
    this.#video.hidden = !hasVideo;
    $("#notice").hidden = hasVideo || lastFrame === 0;
    $("#notice span").textContent = data.snapshots.length
      ? `${data.video ? "The video is missing, or this browser cannot play it. " : ""}Showing snapshots.`
      : "The report has no video, so it shows the points alone.";
    this.pause();
  }

  #runClock(before) {
    this.#tick = requestAnimationFrame((now) => {
      this.#runClock(now);
      this.#reach(this.#time + (Math.max(now - before, 0) / 1000) * this.speed);
    });
  }

  #reach(time) {
    this.#time = time;
    this.frame = Math.min(frameAt(time), this.#until);
    if (this.frame === this.#until) this.pause();
    else this.onchange();
  }
}
