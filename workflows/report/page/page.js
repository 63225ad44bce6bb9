// The sections of the page, from top to bottom.

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const section = (title, ...children) => html("section", {}, html("h2", {}, title), ...children);

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const column = (title, ...children) => html("div", {}, html("h3", {}, title), ...children);

/** @type {(data: Data) => HTMLElement} */
function header({nets, verdict}) {
  /** @type {(label: string, value: string, kind?: string) => HTMLElement} */
  const tile = (label, value, kind = "") => html("div", {class: "tile"}, html("span", {class: "soft"}, label), html("b", {class: kind}, value));
  const sizes = nets.map(net => net.size.complexity), change = Math.round(100 * (sizes[1] / sizes[0] - 1));
  const counts = nets.map(net => Object.values(net.size.elements).reduce((sum, count) => sum + count, 0));
  const {name, findings, bottleneck} = nets[0], errors = findings.some(finding => finding.severity === "error");
  return html("header", {}, html("h1", {}, name), html("span", {class: "soft"}, nets.map(net => net.title).join(" beside ")),
    html("div", {class: "tiles"},
      tile("Complexity S", sizes.map(size => figure(size)).join(" → ") + (change ? ` (${change > 0 ? "+" : "−"}${Math.abs(change)}%)` : "")),
      tile("Elements", counts.map(count => figure(count)).join(" → ")),
      tile("Findings", findings.length ? figure(findings.length) : "none", errors ? "error" : findings.length ? "warning" : ""),
      bottleneck && tile("Bottleneck", bottleneck),
      verdict && tile("Verdict", verdict.verdict + (verdict.proved ? ", proved" : ""), verdict.verdict)));
}

/** @type {(verdict: Verdict, nets: Net[]) => HTMLElement} */
function verdictSection(verdict, nets) {
  const {witness, reason} = verdict;
  if (witness) {
    const where = (witness.channel ? ` on channel \`${witness.channel}\`` : "") +
      (witness.time === null ? "" : ` at time ${witness.time}, with seed ${witness.seed}${witness.ties ? " and forced ties" : ""}`);
    return section("The difference", remark(`The nets differ${where}.`, "different"),
      html("div", {class: "columns"}, column(nets[0].title, html("pre", {}, witness.first)), column(nets[1].title, html("pre", {}, witness.second)),
        witness.input && column("Arrivals", html("pre", {class: "scroll"}, witness.input))),
      reason && remark(sentence(reason)));
  }
  const claim = verdict.verdict === "inconclusive" ? `Inconclusive: ${reason}.` : verdict.proved ? "Equivalent, and proved so."
    : `Equivalent on what was compared: ${figure(verdict.compared)} entries in ${figure(verdict.runs)} runs.`;
  return section("The check", remark(claim, verdict.verdict), verdict.coverage[0].points > 0 &&
    table(["Net", ">Events and branches covered", "Never reached"], verdict.coverage.map((coverage, side) =>
      [nets[side].title, `${coverage.covered} of ${coverage.points}`, listed(coverage.never, 12) || "–"])));
}

/** @type {(net: Net, fades: boolean) => HTMLElement} */
function legend(net, fades) {
  const keys = {position: "queue (place: double)", transition: "transition", activity: "activity", gate: "gate", register: "register",
    part: "folded part", tokens: "tokens", load: net.size.elements.activity ? "utilisation, 0 to 100%" : "mean tokens, 0 to 1",
    write: "writes", read: "is read by", data: "goes into"};
  return html("div", {class: "legend"}, ...Object.entries(keys).map(([kind, label]) => html("span", {}, html("i", {class: kind}), label)),
    fades && html("span", {}, "faded: removed or fused"));
}

/** @type {(data: Data) => void} */
function addNets({nets, steps, verdict}) {
  const kept = steps ? new Set(nets[1].elements.map(element => element.name)) : null;
  const pictures = nets.map((net, side) => new Picture(net, side ? null : kept)), toWitness = typeof verdict?.witness?.time === "number";
  const player = nets.every(net => net.recording?.frames) ? new Player(pictures, toWitness) : null;
  const notes = nets.flatMap(({title, recording}) => [
    recording?.error && remark(`The run of ${title} fails: ${recording.error}.`, "error"),
    Boolean(recording?.skipped) && remark(`The first ${figure(recording?.skipped)} firings of ${title} are left out.`)]);
  document.body.append(section(toWitness ? "The run up to the difference" : "The net", player?.root,
    html("div", {class: nets.length > 1 ? "columns pair" : ""}, ...pictures.map(picture => picture.root)), legend(nets[0], Boolean(steps)), ...notes));
  for (const picture of pictures) picture.draw();
  player?.show(toWitness ? player.last : 0);
}

/** @type {(data: Data) => Child} */
function stepsSection({steps, obstacle}) {
  return steps && section("What the optimizer did", !steps.length ? remark("No rule applies.") :
    table([">Step", "Rule", ">S", "Removed or changed"], steps.map((step, index) =>
      [String(index + 1), html("code", {class: "number"}, step.rule), figure(step.change), listed([...new Set(step.elements)], 8)])),
  obstacle && remark(`${obstacle}.`));
}

/** @type {(value: ?number, halfWidth: ?number) => string} */
const interval = (value, halfWidth) => figure(value) + (value !== null && halfWidth ? ` ± ${figure(halfWidth, 2)}` : "");

/** @type {(data: Data) => Child} */
function resultsSection(data) {
  const [first] = data.nets, several = data.nets.length > 1;
  if (!first.results) return null;
  if (first.results.error) return section("Results", remark(`The run fails: ${first.results.error}.`, "error"));
  const rows = Object.keys(first.results.channels).flatMap(name => data.nets.flatMap(net => {
    const channel = own(net.results?.channels ?? {}, name);
    return channel ? [{name, title: net.title, channel, exact: own(net.results?.exact?.channels ?? {}, name)}] : [];
  }));
  const solved = rows.some(({exact}) => exact);
  const list = table(["Channel", several ? "Net" : "Kind", ">Entries", ">Rate", ...solved ? [">Exact rate"] : [], ">Mean", ...solved ? [">Exact mean"] : [],
    ">Least", ">Median", ">95%", ">Most"],
    rows.map(({name, title, channel, exact}) => [name + (channel.growing ? " (keeps growing)" : ""), several ? title : channel.kind, figure(channel.count),
      interval(channel.rate, channel.rate_half_width), ...solved ? [figure(exact?.rate, 6)] : [],
      interval(channel.mean, channel.half_width), ...solved ? [figure(exact?.mean, 6)] : [], figure(channel.min),
      figure(channel.quantiles?.["0.5"]), figure(channel.quantiles?.["0.95"]), figure(channel.max)]));
  const charts = html("div", {class: "charts"}), lines = [...list.querySelectorAll("tbody tr")];
  /** @type {(index: number) => void} */
  const choose = index => {
    lines.forEach((line, other) => line.classList.toggle("chosen", rows[other].name === rows[index].name));
    charts.replaceChildren();
    fill(charts, {}, channelCharts(data, rows[index].name));
  };
  lines.forEach((line, index) => {
    line.setAttribute("tabindex", "0");
    for (const event of ["click", "focus"]) line.addEventListener(event, () => choose(index));
  });
  if (lines.length) choose(Math.max(rows.slice(0, lines.length).findIndex(({channel}) => channel.kind === "observe" && (channel.histogram?.length ?? 0) > 1), 0));
  const {firings, replications, end, warmup} = first.results;
  return section("Results", remark(`${figure(firings)} firings in ${replications > 1 ? `${replications} runs` : "one run"} up to time ${figure(end)}` +
    `${warmup ? `, after a warm-up of ${figure(warmup)}` : ""}. ± gives 95% intervals. ` +
    `${solved ? "The exact figures are those of the long run, from the net's Markov chain. " : ""}Click a channel for its charts.`),
    ...first.results.notes.map(text => remark(`Note: ${text}.`)), list, charts);
}

/** @type {(flow: Object<string, number>) => string} */
const flowText = flow => Object.entries(flow).map(([name, weight], index) =>
  `${weight < 0 ? "− " : index ? "+ " : ""}${Math.abs(weight) === 1 ? "" : `${Math.abs(weight)}·`}${name}`).join(" ");

/** @type {(data: Data) => HTMLElement} */
function complexitySection({nets, weights}) {
  const counts = nets.map(net => ({...net.size.elements, ...net.size.links})), [net] = nets;
  const kinds = Object.keys(weights).filter(kind => counts.some(count => count[kind]));
  const shares = Object.entries(Object.keys(net.largest_parts).length ? net.largest_parts : net.largest_elements);
  return section("Complexity", html("div", {class: "columns"},
    column("What S is made of", table(["Kind", ">Weight", ...nets.map(({title}) => `>${title}`)], [
      ...kinds.map(kind => [kind in net.size.links ? `${kind} link` : kind, figure(weights[kind]), ...counts.map(count => figure(count[kind]))]),
      [html("b", {}, "S"), "", ...nets.map(({size}) => html("b", {}, figure(size.complexity)))]])),
    column("The largest shares", table(["Name", ">S"], shares.map(([name, share]) => [name, figure(share)])))));
}

/** @type {(net: Net) => HTMLElement} */
function factsSection({findings, place_flows: flows, bounds}) {
  const bounded = Object.entries(bounds ?? {}).filter(([, bound]) => bound !== null);
  return section("Findings and invariants", html("div", {class: "columns"},
    column("Findings", html("div", {class: "scroll"}, !findings.length && remark("Nothing was found."), ...findings.slice(0, 200).flatMap(finding =>
      [remark(`Line ${finding.line}: ${finding.message}.`, finding.severity), finding.fix && remark(sentence(finding.fix))]))),
    column("Sums of tokens that never change", flows?.length ? table(["Place flow"], flows.map(flow => [flowText(flow)]))
      : remark(flows ? "There are none." : "The net is too large to list them here.")),
    bounded.length > 0 && column("Bounds", table(["Element", ">Most tokens"], bounded.map(([name, bound]) => [name, figure(bound)])))));
}

/** @type {(data: Data) => void} */
function build(data) {
  const check = data.verdict && verdictSection(data.verdict, data.nets);
  document.title = `${data.nets[0].name} – Lanfold report`;
  fill(document.body, {}, [header(data), Boolean(data.verdict?.witness) && check]);
  addNets(data);
  fill(document.body, {}, [!data.verdict?.witness && check, stepsSection(data), resultsSection(data), complexitySection(data),
    factsSection(data.nets[0]), html("footer", {class: "soft"}, `Lanfold ${data.version}`)]);
}

build(JSON.parse(document.getElementById("data")?.textContent ?? ""));
