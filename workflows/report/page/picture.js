// One net's drawing, with its tokens, its shading, and what is known of the element that was clicked.

class Picture {
  /** @param {Net} net @param {Set<string> | null} kept The names that the other net still has. */
  constructor(net, kept) {
    this.net = net;
    this.kept = kept;
    /** By element. @type {Change[]} */
    this.state = [];
    /** By node. @type {Map<number, {group: SVGGElement, badge: SVGElement, elements: number[]}>} */
    this.nodes = new Map();
    this.chosen = -1;
    this.fired = -1;
    this.zoom = 1;
    this.canvas = html("div", {class: "canvas"});
    this.inspector = html("div", {class: "inspector"});
    this.firing = html("div", {class: "firing"});
    this.note = html("div");
    this.view = fill(document.createElement("select"), {"aria-label": "View"}, Object.keys(net.drawings).map(name => html("option", {}, name)));
    if (net.drawings.Net.size > 60 && net.drawings["Parts folded"]) this.view.value = "Parts folded";
    this.view.addEventListener("change", () => this.draw());
    this.root = html("div", {class: "picture"},
      html("div", {class: "bar"}, html("h3", {}, net.title), this.view,
        button("−", "Zoom out", () => this.scale(this.zoom / 1.25)), button("+", "Zoom in", () => this.scale(this.zoom * 1.25)),
        button("Fit", "Show all of it", () => this.fit(0))),
      html("div", {class: "stage"}, html("div", {}, this.canvas, this.firing), this.inspector), this.note);
  }

  /** The root must be on the page, since the nodes are measured. @returns {void} */
  draw() {
    const drawing = this.net.drawings[this.view.value];
    this.canvas.replaceChildren(new DOMParser().parseFromString(drawing.svg, "image/svg+xml").documentElement);
    const note = drawing.size ? drawing.remark : "the net has no elements";
    this.note.replaceChildren(note ? remark(sentence(note)) : "");
    this.nodes.clear();
    for (const title of this.canvas.querySelectorAll("title")) title.remove();
    for (const group of /** @type {NodeListOf<SVGGElement>} */ (this.canvas.querySelectorAll("g.node"))) this.addNode(group);
    for (const named of this.canvas.querySelectorAll("[id]")) named.removeAttribute("id");
    drawing.nodes.forEach((node, element) => this.nodes.get(node)?.elements.push(element));
    for (const {group, elements} of this.nodes.values()) {
      group.style.setProperty("--share", `${Math.round(100 * Math.max(0, ...elements.map(element => this.load(element))))}%`);
      group.classList.toggle("gone", elements.length > 0 && elements.every(element => this.kept?.has(this.net.elements[element].name) === false));
    }
    this.fit(0.62);
    this.canvas.scrollLeft = (this.canvas.scrollWidth - this.canvas.clientWidth) / 2;
    this.refresh();
  }

  /** A badge takes over from the initial tokens in the label. @param {SVGGElement} group @returns {void} */
  addNode(group) {
    const number = Number(group.id.slice(1)), box = group.getBBox(), [name, tokens] = group.querySelectorAll("text");
    if (tokens && this.net.recording?.frames) {
      name.setAttribute("y", String((Number(name.getAttribute("y")) + Number(tokens.getAttribute("y"))) / 2));
      tokens.remove();
    }
    const badge = svg("g", {class: "badge", transform: `translate(${box.x + box.width - 2} ${box.y + 2})`});
    group.append(badge);
    group.addEventListener("click", () => {
      this.chosen = number;
      this.refresh();
    });
    this.nodes.set(number, {group, badge, elements: []});
  }

  /** @param {number} element @param {string} gauge @returns {?number | undefined} */
  gauge(element, gauge) {
    return own(this.net.results?.gauges ?? {}, `${this.net.elements[element].name}.${gauge}`);
  }

  /** From 0 to 1: utilisation, or in a net without activities the mean tokens. @param {number} element @returns {number} */
  load(element) {
    return Math.min(this.gauge(element, this.net.size.elements.activity ? "utilisation" : "length") ?? 0, 1);
  }

  /** @param {number} zoom @returns {void} */
  scale(zoom) {
    const image = /** @type {SVGSVGElement} */ (this.canvas.firstElementChild);
    this.zoom = zoom;
    fill(image, {width: image.viewBox.baseVal.width * zoom, height: image.viewBox.baseVal.height * zoom}, []);
  }

  /** @param {number} least The zoom below which it scrolls rather than shrinks. @returns {void} */
  fit(least) {
    const {width, height} = /** @type {SVGSVGElement} */ (this.canvas.firstElementChild).viewBox.baseVal;
    this.canvas.classList.toggle("low", height < 150);
    const room = Math.min(parseFloat(getComputedStyle(this.canvas).maxHeight), this.root.closest(".pair") ? this.canvas.clientHeight : Infinity);
    this.scale(Math.max(Math.min((this.canvas.clientWidth - 18) / width, (room - 4) / height, 1.4), least));
  }

  /** @param {Frame[]} frames @param {number} index @returns {void} */
  show(frames, index) {
    this.state = [];
    for (const frame of frames.slice(0, index + 1)) for (const change of frame.changes) this.state[change[0]] = change;
    const {time, element, event, entries} = frames[index];
    this.fired = event ? element : -1;
    this.firing.replaceChildren(event ? html("b", {}, `${this.net.elements[element].name} ${event}`) : "The initial state",
      html("span", {class: "soft"}, [event ? ` at ${time}` : "", ...entries].join(" · ")));
    this.refresh();
    this.follow();
  }

  /** Scrolls the drawing, but not the page, to the element that fired. @returns {void} */
  follow() {
    const box = this.canvas.querySelector(".fired")?.getBoundingClientRect(), frame = this.canvas.getBoundingClientRect();
    if (box && (box.top < frame.top || box.bottom > frame.bottom)) this.canvas.scrollTop += box.top - frame.top - frame.height / 2;
    if (box && (box.left < frame.left || box.right > frame.right)) this.canvas.scrollLeft += box.left - frame.left - frame.width / 2;
  }

  /** @returns {void} */
  refresh() {
    for (const [number, {group, badge, elements}] of this.nodes) {
      const tokens = elements.reduce((sum, element) => sum + Math.max(this.state[element]?.[1] ?? 0, 0), 0), width = 9 + 6 * String(tokens).length;
      badge.replaceChildren(...(tokens ? [svg("rect", {x: -width / 2, y: -7.5, width, height: 15, rx: 7.5}), svg("text", {y: 3.5}, String(tokens))] : []));
      group.classList.toggle("fired", elements.includes(this.fired));
      group.classList.toggle("chosen", number === this.chosen);
    }
    const chosen = this.nodes.get(this.chosen)?.elements ?? [], shown = chosen.length ? chosen : this.fired < 0 ? [] : [this.fired];
    this.inspector.replaceChildren(...shown.slice(0, 40).map(element => this.describe(element)),
      chosen.length ? "" : remark("Click an element to follow its tokens and values."));
  }

  /** @param {number} element @returns {HTMLElement} */
  describe(element) {
    const {name, text} = this.net.elements[element], [, count, contents] = this.state[element] ?? [element, -1, ""];
    const busy = this.gauge(element, "utilisation"), mean = this.gauge(element, "length") ?? this.gauge(element, "busy");
    const facts = [count >= 0 && `${count} token${count === 1 ? "" : "s"}`, typeof busy === "number" && `${figure(100 * busy, 3)}% utilised`,
      typeof mean === "number" && `${figure(mean, 3)} on average`];
    return html("div", {}, html("h3", {}, name), facts.filter(Boolean).join(" · "), contents && html("pre", {}, contents), html("pre", {class: "soft"}, text));
  }
}
