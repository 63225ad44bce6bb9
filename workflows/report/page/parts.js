// What the data holds, and small builders for the page. Text from a model only ever becomes a text node.

/**
 * @typedef {{svg: string, remark: ?string, size: number, nodes: number[]}} Drawing
 * @typedef {[element: number, count: number, contents: string]} Change
 * @typedef {{time: string, at: number, element: number, event: ?string, entries: string[], changes: Change[]}} Frame
 * @typedef {{kind: string, count: number, rate: ?number, rate_half_width: ?number, mean: ?number, half_width: ?number,
 *   min: ?number, max: ?number, growing: boolean, quantiles?: Object<string, ?number>,
 *   histogram?: {from: number, to: number, count: number, share: number}[]}} Channel
 * @typedef {{error?: string, set: Object<string, number>, firings: number, replications: number, warmup: number,
 *   end: number, notes: string[], channels: Object<string, Channel>, gauges: Object<string, ?number>,
 *   exact?: {channels: Object<string, {rate: ?number, mean: ?number}>},
 *   plots: {width: number, means: Object<string, ?number[]>}}} Results
 * @typedef {{title: string, name: string, elements: {name: string, kind: string, text: string}[],
 *   size: {complexity: number, elements: Object<string, number>, links: Object<string, number>},
 *   findings: {severity: string, message: string, fix: ?string, line: number}[], drawings: Object<string, Drawing>,
 *   largest_elements: Object<string, number>, largest_parts: Object<string, number>, bottleneck: ?string,
 *   place_flows?: Object<string, number>[], bounds?: Object<string, ?number>, results?: Results,
 *   recording?: {error?: string, skipped: number, frames?: Frame[]}}} Net
 * @typedef {{verdict: string, proved: boolean, compared: number, runs: number, reason: ?string,
 *   coverage: {points: number, covered: number, never: string[]}[],
 *   witness: ?{channel: ?string, time: ?number, seed: number, ties: boolean, first: string, second: string,
 *   input: ?string}}} Verdict
 * @typedef {{version: string, weights: Object<string, number>, nets: Net[], sweep?: Results[], verdict?: Verdict,
 *   steps?: {rule: string, elements: string[], change: ?number}[], obstacle?: ?string}} Data
 * @typedef {Node | string | null | undefined | false} Child
 */

/** @type {<T extends Element>(node: T, attributes: Object<string, string | number>, children: Child[]) => T} */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @type {(tag: string, attributes?: Object<string, string | number>, ...children: Child[]) => HTMLElement} */
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Object<string, string | number>, ...children: Child[]) => SVGElement} */
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(label: string, name: string, action: () => void) => HTMLButtonElement} */
function button(label, name, action) {
  const made = fill(document.createElement("button"), {type: "button", title: name, "aria-label": name}, [label]);
  made.addEventListener("click", action);
  return made;
}

/** @type {(value: ?number | undefined, digits?: number) => string} */
function figure(value, digits = 4) {
  if (value === null || value === undefined) return "–";
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-5)) return value.toExponential(digits - 1);
  return value.toLocaleString("en-US", size >= 10 ** digits ? {maximumFractionDigits: 0} : {maximumSignificantDigits: digits});
}

/** @type {(names: string[], most: number) => string} */
const listed = (names, most) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

/** @type {(text: string) => string} */
const sentence = text => `${text[0].toUpperCase()}${text.slice(1)}.`;

/** Backticks mark names. @type {(text: string, kind?: string) => HTMLElement} */
const remark = (text, kind = "soft") =>
  html("p", {class: kind}, ...text.split("`").map((piece, index) => (index % 2 ? html("code", {}, piece) : piece)));

/** @type {<T>(record: Object<string, T>, name: string) => T | undefined} */
const own = (record, name) => (Object.hasOwn(record, name) ? record[name] : undefined);

/** A heading that starts with ">" is that of a column of numbers. @type {(headings: string[], rows: Child[][]) => HTMLElement} */
function table(headings, rows) {
  const most = 1000;
  /** @type {(tag: string, cells: Child[]) => HTMLElement} */
  const row = (tag, cells) =>
    html("tr", {}, ...cells.map((cell, index) => html(tag, {class: headings[index][0] === ">" ? "number" : ""}, cell)));
  return html("div", {class: "scroll"},
    html("table", {}, html("thead", {}, row("th", headings.map(heading => heading.replace(/^>/, "")))),
      html("tbody", {}, ...rows.slice(0, most).map(cells => row("td", cells)))),
    rows.length > most && remark(`And ${figure(rows.length - most)} more.`));
}
