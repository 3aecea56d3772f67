// Keeps the current frame: from the video where the browser can play it, and from a clock of its own otherwise.

class Player {
  frame = 0;
  playing = false;
  speed = 1;
  hasVideo = false;
  onchange = () => {};
  #video = $("video");
  #chosenName = null;
  #start = 0;
  #fellShort = false;
  #until = lastFrame;
  #time = 0;
  #tick = 0;
  #callback = 0;

  constructor() {
    const video = this.#video;
    // A browser that knows the sound's codec but not the picture's reports no error, only no width.
    video.onloadeddata = () => video.videoWidth || this.#use(false);
    video.onerror = () => this.#use(false);
    // Where an MP4 starts late, Chromium takes its length for its end until it has read that far, and stops a seek there.
    video.ondurationchange = () => this.#fellShort && this.#show(this.frame);
    video.onended = () => this.#reach(duration);
    video.onpause = () => this.playing && this.hasVideo && video.paused && !video.ended && this.pause();
    $("#notice input").onchange = ({ target: { files: [file] } }) => {
      if (!file) return;
      this.#chosenName = file.name;
      this.#open(URL.createObjectURL(file));
    };
    if (data.video) this.#open(data.video);
    else this.#use(false);
  }

  seek(frame) {
    this.#until = lastFrame;
    this.#show(frame);
  }

  // Without `until`, it goes on to where it was going when it was paused.
  play(until = this.frame < this.#until ? this.#until : lastFrame) {
    if (this.frame === lastFrame && until === lastFrame) this.#show(0);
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
    this.#show(this.frame); // So that the picture that stays is the one that the points belong to.
  }

  setSpeed(speed) {
    this.speed = this.#video.playbackRate = this.#video.defaultPlaybackRate = speed;
  }

  #show(frame) {
    this.frame = clamp(frame, 0, lastFrame);
    this.#time = edges[this.frame];
    const middle = this.#start + (this.#time + endOf(this.frame)) / 2;
    this.#fellShort = this.hasVideo && middle > this.#video.duration;
    if (this.hasVideo) this.#video.currentTime = middle;
    this.onchange();
  }

  #open(address) {
    const video = this.#video;
    const follow = (_, { mediaTime }) => {
      if (this.playing && !video.seeking) this.#reach(mediaTime - this.#start);
      this.#callback = video.requestVideoFrameCallback(follow);
    };
    this.hasVideo = this.#fellShort = video.hidden = false;
    video.cancelVideoFrameCallback(this.#callback);
    video.src = address;
    // The first frame's time is asked of the browser, since it differs between a file and its copy, and between browsers.
    this.#callback = video.requestVideoFrameCallback(async (_, { mediaTime }) => {
      this.#start = mediaTime;
      this.#use(true, this.#chosenName ? await mismatchOf(video, mediaTime) : "");
      this.#callback = video.requestVideoFrameCallback(follow);
    });
  }

  #use(hasVideo, mismatch = "") {
    this.hasVideo = hasVideo;
    this.#video.hidden = !hasVideo;
    $("#notice").hidden = (hasVideo && !this.#chosenName) || lastFrame === 0;
    $("#notice").classList.toggle("mismatch", mismatch !== "");
    $("#notice span").textContent = this.#notice(mismatch);
    document.body.dataset.video = hasVideo;
    if (this.playing) this.#show(this.frame), this.play();
    else this.pause();
  }

  #notice(mismatch) {
    const name = this.#chosenName;
    if (this.hasVideo) return mismatch ? `${name} does not seem to be the video that was analysed: ${mismatch}.` : `Showing ${name}.`;
    const why = name ? `This browser cannot play ${name}.` : data.video ? "The video is missing, or this browser cannot play it." : "The report has no video.";
    return `${why}${data.snapshots.length ? " Showing snapshots." : ""}`;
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
