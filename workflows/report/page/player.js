// Replays the recorded firings of one net, or of two in step. It only applies the changes that the engine recorded.

/**
 * Each moment holds a frame's index for each net. Firings that both nets have go together. Unless the recordings end at
 * a witness, they are cut where the shorter one ends.
 * @type {(runs: Frame[][], nets: Net[], whole: boolean) => number[][]}
 */
function moments(runs, nets, whole) {
  let at = runs.map(() => 0);
  const all = [at];
  for (;;) {
    const next = runs.map((frames, side) => frames[at[side] + 1]), times = next.map(frame => frame?.at ?? Infinity), first = Math.min(...times);
    if (first === Infinity || (!whole && times.includes(Infinity) && all.length > 1)) return all;
    /** @type {(side: number, frame: Frame) => string} */
    const label = (side, frame) => `${frame.event} ${nets[side].elements[frame.element].name}`;
    /** Whether the other net makes this one's next firing later in the instant. @type {(side: number) => boolean} */
    const awaits = side => runs.length > 1 && runs[1 - side].slice(at[1 - side] + 2, at[1 - side] + 12)
      .some(frame => frame.at === first && label(1 - side, frame) === label(side, next[side]));
    const due = times.map(time => time === first);
    if (due[0] && due[1] && label(0, next[0]) !== label(1, next[1]) && awaits(0) !== awaits(1)) due[awaits(0) ? 0 : 1] = false;
    all.push(at = at.map((index, side) => index + Number(due[side])));
  }
}

class Player {
  /** @param {Picture[]} pictures @param {boolean} toWitness */
  constructor(pictures, toWitness) {
    this.pictures = pictures;
    this.runs = pictures.map(picture => picture.net.recording?.frames ?? []);
    this.moments = moments(this.runs, pictures.map(picture => picture.net), toWitness);
    this.last = this.moments.length - 1;
    this.position = 0;
    this.timer = 0;
    this.play = fill(button("Play", "Play or pause", () => this.toggle()), {class: "primary"}, []);
    this.back = button("‹ Back", "Step back", () => this.jump(this.position - 1));
    this.forward = button("Step ›", "Step forward", () => this.jump(this.position + 1));
    this.speed = fill(document.createElement("select"), {"aria-label": "Firings a second"},
      [2, 8, 40].map(rate => html("option", {value: rate}, `${rate} a second`)));
    this.scrubber = fill(document.createElement("input"), {type: "range", min: 0, max: this.last, "aria-label": "Position in the run"}, []);
    this.scrubber.addEventListener("input", () => this.jump(Number(this.scrubber.value)));
    this.clock = html("span", {class: "clock soft"});
    this.root = html("div", {class: "bar"}, this.play, this.back, this.forward, this.speed, this.scrubber,
      toWitness && button("To the difference", "Go to the difference", () => this.jump(this.last)), this.clock);
  }

  /** @param {number} position @returns {void} */
  show(position) {
    this.position = Math.max(0, Math.min(position, this.last));
    const moment = this.moments[this.position];
    this.pictures.forEach((picture, side) => picture.show(this.runs[side], moment[side]));
    this.scrubber.value = String(this.position);
    this.back.disabled = this.position === 0;
    this.forward.disabled = this.position === this.last;
    const time = Math.max(...moment.map((index, side) => this.runs[side][index].at));
    this.clock.textContent = `time ${figure(time, 7)} · step ${this.position} of ${this.last}`;
  }

  /** @param {number} position @returns {void} */
  jump(position) {
    this.pause();
    this.show(position);
  }

  /** @returns {void} */
  pause() {
    clearTimeout(this.timer);
    this.timer = 0;
    this.play.textContent = "Play";
  }

  /** @returns {void} */
  toggle() {
    if (this.timer) return this.pause();
    this.play.textContent = "Pause";
    this.advance(this.position === this.last ? 0 : this.position + 1);
  }

  /** @param {number} position @returns {void} */
  advance(position) {
    this.show(position);
    if (this.position === this.last) this.pause();
    else this.timer = setTimeout(() => this.advance(this.position + 1), 1000 / Number(this.speed.value));
  }
}
