// The sections that are figures: sweeps, selection, calibration and time.

const GLYPHS = "●■▲◆▼✚";

const unpacked = ({ spec, fields, rows }) => structuredClone({ ...spec, datasets: { ...spec.datasets, rows: rows.map((row) => Object.fromEntries(fields.map((field, at) => [field, row[at]]))) } });

// The holder keeps about its height until it is drawn, so that the page does not jump.
function figure(name, label, height, ...more) {
  const holder = element("div", { class: "chart", role: "group", "aria-label": label, style: `min-height:${height + 60}px` });
  const save = async () => download(`${name}.svg`, "image/svg+xml", await figureAsSvg(holder));
  return element("figure", { "data-figure": name }, holder, button({ class: "save", "aria-label": `Save as SVG: ${label}` }, save, "Save SVG"), more);
}

// Gives each scale that has a legend these names, and for each channel these looks.
function setLegend(spec, names, looksOf, width) {
  const columns = names.some((name) => 6.5 * name.length > width / 2 - 50) ? 1 : 2;
  for (const { encoding } of spec.layer) {
    for (const channel of ["color", "shape"].filter((each) => encoding[each]?.scale)) {
      const legend = names.length ? { columns, labelLimit: width - 70 } : null;
      Object.assign(encoding[channel], { scale: { domain: names, range: looksOf(channel, encoding[channel].scale) }, legend });
    }
  }
}

function keepInLegend(spec, keep, width) {
  const names = spec.layer.find(({ encoding }) => encoding.color?.scale).encoding.color.scale.domain.filter(keep);
  setLegend(spec, names, (_, { domain, range }) => names.map((name) => range[domain.indexOf(name)]), width);
  return spec;
}

function exhibit(found) {
  const { name, title, about, tables, spec } = found;
  const node = figure(name, title, spec.height, folded("The numbers, with their intervals", () => tables.map((table) => textTable(table, name))));
  drawFigure(node.firstChild, (width) => keepInLegend(unpacked(found), () => true, width));
  return element("div", {}, element("h3", {}, title), about ? element("p", {}, about) : null, node);
}

// Sweeps

const panelsOf = ({ full, scope }) => full.sweeps.filter(({ scenario }) => scope.scenarios.includes(scenario));

// A method keeps its place, and so its colour, whatever others come and go. A free place holds -1.
function places() {
  const labels = address.has("colour") ? address.getAll("colour") : data.marked;
  return [...GLYPHS].map((_, place) => (labels.indexOf(labels[place]) === place ? methodNamed(labels[place]) : -1));
}

function toggleColour(at) {
  const taken = places();
  const place = [taken.indexOf(at), taken.indexOf(-1), taken.length - 1].find((each) => each >= 0);
  taken[place] = taken[place] === at ? -1 : at;
  choose({ colour: taken.map((each) => data.methods[each]?.label ?? "") });
  $("chips").querySelector(`[data-method="${at}"]`).focus();
}

function sweepTable(panel) {
  const { datasets, layer, title } = unpacked(panel);
  const { x, y } = layer[0].encoding;
  const cell = (method, level) => {
    const { mean, low, high, coverage } = datasets.rows.find((row) => row.method === method && row.level === level) ?? {};
    return [number(mean, 2) + (coverage < 1 ? "*" : ""), interval(low, high, 2)];
  };
  const rows = [...new Set(datasets.rows.map(({ method }) => method))].map((method) => [[method], ...x.scale.domain.map((level) => cell(method, level))]);
  const notes = datasets.rows.some(({ coverage }) => coverage < 1) ? ["* The method did not answer all of the data sets."] : [];
  return textTable({ title: `${title.text}: ${y.title} by ${x.title}`, header: ["Method", ...x.scale.domain], rows, notes }, panel.name);
}

function showSweeps(view) {
  const { full, scope, track } = view;
  const panels = panelsOf(view);
  const inTrack = panelsOf({ full, scope: track }).length;
  const nulls = panels.some(({ spec }) => spec.layer[0].encoding.y.title !== full.words) && "Scenarios without edges show the false-positive rate.";
  const fewer = inTrack < data.panels[track.at] && `The page has ${inTrack} of the track's ${counted(data.panels[track.at], "sweep")}.`;
  applies("sweeps", view, full, scope, !panels.length && "There is no sweep to show here.", nulls, fewer);
  $("panels").replaceChildren(...panels.map((panel) => figure(panel.name, `Sweep of ${panel.spec.title.text}`, panel.spec.height + 130, folded("The numbers, with their intervals", () => [sweepTable(panel)]))));
}

function showColours(view) {
  const [panels, taken] = [panelsOf(view), places()];
  const has = ({ rows }, at) => rows.some(([method]) => method === data.methods[at]?.name);
  const chips = data.order.filter((at) => panels.some((panel) => has(panel, at))).map((at) => {
    const place = taken.indexOf(at);
    const glyph = place < 0 ? null : element("span", { style: `color:${inEitherTheme(data.looks.color[place])}`, "aria-hidden": true }, `${GLYPHS[place]} `);
    return button({ "aria-pressed": place >= 0, "data-method": at }, () => toggleColour(at), glyph, data.methods[at].name);
  });
  $("chips").replaceChildren(...chips);
  panels.forEach((panel, index) => {
    const marked = taken.filter((at) => has(panel, at));
    drawFigure($("panels").children[index].firstChild, (width) => {
      const spec = unpacked(panel);
      spec.params[0].value = marked.map((at) => data.methods[at].name);
      setLegend(spec, spec.params[0].value, (channel) => marked.map((at) => data.looks[channel][taken.indexOf(at)]), width);
      return spec;
    });
  });
}

// The others

function showSelection(view) {
  const { full } = view;
  const scope = view.scope.time ? view.scope : view.track;
  const [costs, rates] = [full.costs[scope.at] ?? [], data.rates[scope.at] ?? []];
  applies("selection", view, full, scope, rates.length && "The metric does not apply to the false positives.", !costs.length && !rates.length && "Nothing here has a matched control to compare with.");
  $("costs").replaceChildren(...[costs, rates].filter(({ length }) => length).map((column) => element("div", {}, column.map(exhibit))));
}

function showCalibration(view) {
  const found = data.calibration[view.track.at];
  applies("calibration", view, null, view.track, !found.length && "No method states p-values or probabilities here.", view.scope !== view.track && "For the false positives there, choose that metric.");
  $("beliefs").replaceChildren(...found.map(exhibit));
}

function showTime(view) {
  const { metric } = view;
  const scope = view.scope.time ? view.scope : view.track;
  const shown = rankingOf(metric, scope);
  const answeredAll = (at) => (shown.coverage ? shown.coverage[at] === 100 : !metric.cells[scope.at].gaps.includes(at));
  const rows = shown.order.filter((at) => shown.mean[at] != null && scope.milliseconds[at]).map((at) => {
    const { name, baseline } = data.methods[at];
    return { method: name, ...estimateOf(shown, at), milliseconds: scope.milliseconds[at], role: !answeredAll(at) ? "did not answer all" : baseline ? "baseline" : "method" };
  });
  applies("time", view, metric, scope, lacking(metric, scope) || (!rows.length && "No run has a time here."));
  const { line, margin } = data.time.usermeta;
  const height = Math.max(data.time.height, line * rows.length + 2 * margin);
  $("timing").replaceChildren(...(rows.length ? [figure("time", "Accuracy against the time of a run", height)] : []));
  if (!rows.length) return;
  drawFigure($("timing").querySelector(".chart"), (width) => {
    const spec = structuredClone({ ...data.time, height, datasets: { rows } });
    for (const { encoding, mark } of spec.layer) {
      encoding.y.title = metric.words;
      if (mark.type === "text") mark.limit = 0.42 * width;
    }
    return keepInLegend(spec, (role) => rows.some((row) => row.role === role), width);
  });
}
