// Histograms, time plots and sweep curves.

/**
 * @typedef {{x: number, y: ?number, error?: ?number, end?: number}} Point  One with an `end` is a bar.
 * @typedef {{name: string, points: Point[], marked?: boolean}} Series
 * @typedef {{ticks: number[], place: (value: number) => number}} Axis
 */

/** @type {(values: number[], from: number, to: number) => Axis} */
function axis(values, from, to) {
  const least = Math.min(...values), most = Math.max(...values);
  const span = most - least || Math.abs(most) || 1, unit = 10 ** Math.floor(Math.log10(span / 5));
  const step = unit * ([1, 2, 5].find(factor => span / (factor * unit) <= 5) ?? 10);
  const first = Math.floor(least / step), last = Math.max(Math.ceil(most / step - 1e-9), first + 1);
  return {
    ticks: Array.from({length: last - first + 1}, (_, index) => (first + index) * step),
    place: value => from + (to - from) * (value / step - first) / (last - first),
  };
}

/** @type {(series: Series, index: number, x: Axis, y: Axis) => SVGElement} */
function plot(series, index, x, y) {
  const group = svg("g", {class: `series${index % 4}`});
  let line = "";
  for (const point of series.points) {
    if (point.y === null) continue;
    const left = x.place(point.x), top = y.place(point.y);
    if (point.end !== undefined) {
      group.append(svg("rect", {x: left, y: top, width: Math.max(x.place(point.end) - left - 1, 1), height: y.place(0) - top}));
      continue;
    }
    line += `${line ? "L" : "M"}${left} ${top}`;
    if (series.marked) group.append(svg("circle", {cx: left, cy: top, r: 2.5}));
    if (point.error)
      group.append(svg("path", {class: "curve", d: `M${left} ${y.place(point.y - point.error)}V${y.place(point.y + point.error)}`}));
  }
  return fill(group, {}, [line && svg("path", {class: "curve", d: line})]);
}

/** Nothing if there is no point to show. @type {(title: string, across: string, all: Series[]) => ?HTMLElement} */
function chart(title, across, all) {
  const points = all.flatMap(series => series.points).filter(point => point.y !== null);
  if (!points.length) return null;
  const x = axis(points.flatMap(point => [point.x, point.end ?? point.x]), 52, 380);
  const y = axis([0, ...points.flatMap(point => [-1, 1].map(sign => Number(point.y) + sign * (point.error ?? 0)))], 160, 8);
  const picture = svg("svg", {viewBox: "0 0 400 196", role: "img", "aria-label": title},
    ...y.ticks.flatMap(tick => [
      svg("path", {class: "grid", d: `M52 ${y.place(tick)}H380`}),
      svg("text", {x: 46, y: y.place(tick) + 3, "text-anchor": "end"}, figure(tick))]),
    ...x.ticks.map(tick => svg("text", {x: x.place(tick), y: 175, "text-anchor": "middle"}, figure(tick))),
    svg("text", {x: 216, y: 191, "text-anchor": "middle"}, across),
    ...all.map((series, index) => plot(series, index, x, y)));
  const names = all.map((series, index) => html("span", {class: `series${index % 4}`}, `— ${series.name}`));
  return html("div", {class: "chart"}, html("h3", {}, title), picture, all.length > 1 && html("div", {class: "legend"}, ...names));
}

/** The first parameter runs across, and each setting of the others has a curve. @type {(sweep: Results[], name: string) => ?HTMLElement} */
function sweepChart(sweep, name) {
  if (!sweep.length) return null;
  const [across, ...others] = Object.keys(sweep[0].set), first = own(sweep[0].channels, name);
  const byRate = !first || first.kind === "output" || (first.kind === "observe" && first.min === first.max);
  /** @type {Map<string, Series>} */
  const curves = new Map();
  for (const point of sweep) {
    const label = others.map(other => `${other} = ${point.set[other]}`).join(", "), channel = own(point.channels, name);
    const curve = curves.get(label) ?? {name: label, points: [], marked: true};
    curves.set(label, curve);
    if (channel)
      curve.points.push({x: Number(point.set[across]), y: byRate ? channel.rate : channel.mean, error: byRate ? channel.rate_half_width : channel.half_width});
  }
  return chart(`${byRate ? "Rate" : "Mean"} of ${name}, with 95% intervals`, across, [...curves.values()]);
}

/** @type {(data: Data, name: string) => Child[]} */
function channelCharts(data, name) {
  const runs = data.nets.flatMap(net => (net.results && !net.results.error ? [{title: net.title, results: net.results}] : []));
  const bins = runs.map(run => own(run.results.channels, name)?.histogram ?? []).find(found => found.length) ?? [];
  const ofTime = runs.some(run => own(run.results.channels, name)?.kind === "watch");
  const overTime = runs.map(({title, results: {plots}}) => ({
    name: title, points: (own(plots.means, name) ?? []).map((y, bin) => ({x: (bin + 0.5) * plots.width, y})),
  }));
  return [
    bins.length > 1 && chart(`${ofTime ? "Share of time" : "Entries"} of ${name} by value`,
      "value", [{name, points: bins.map(bin => ({x: bin.from, end: bin.to, y: ofTime ? bin.share : bin.count}))}]),
    chart(`Mean of ${name} over time`, "time", overTime),
    sweepChart(data.sweep ?? [], name),
  ];
}
