// The ranking, and the means by scenario.

const merit = ({ best }, value) => (best === "high" ? value : best === "low" ? -value : -Math.abs(value - best));

// Where the page has no ranks for a single scenario, it still has the means.
function rankingOf(metric, scope) {
  if (scope.at in metric.rankings) return metric.rankings[scope.at];
  const mean = metric.cells[scope.at]?.mean ?? [];
  const order = data.order.filter((at) => mean[at] != null).sort((a, b) => merit(metric, mean[b]) - merit(metric, mean[a]));
  return { order, mean, low: [], high: [], notes: [] };
}

const estimateOf = ({ mean, low, high }, at) => ({ mean: mean[at], low: low[at], high: high[at] });
const byRank = ({ order, rank }) => [true, false].map((ranked) => order.filter((at) => (!rank || rank[at] != null) === ranked));

function boardColumns({ metric, scope }, shown) {
  const plain = (values, unit = "") => ({ key: (at) => values[at], cell: (at) => (values[at] == null ? "–" : values[at] + unit) });
  const plot = intervalPlot(shown.order.map((at) => estimateOf(shown, at)), shown.chance);
  const gap = (at) => (!shown.coverage && metric.cells[scope.at].gaps.includes(at) ? "*" : "");
  return [
    shown.rank && { id: "rank", title: "Rank", ...plain(shown.rank) },
    { id: "method", title: "Method", style: "name", key: (at) => data.methods[at].label.toLowerCase() },
    { id: "mean", title: metric.title, style: "mean", first: -1, key: (at) => (shown.mean[at] == null ? null : merit(metric, shown.mean[at])), cell: (at) => [number(shown.mean[at], 3) + gap(at), " ", element("small", {}, interval(shown.low[at], shown.high[at]))] },
    { title: shown.rank ? "95% interval" : "", style: "plot name", cell: (at) => plot(estimateOf(shown, at)) },
    shown.places && { title: "Places", cell: (at) => shown.places[at] },
    shown.rank && { id: "beats", title: "Beats", first: -1, ...plain(shown.beats) },
    shown.rank && { id: "coverage", title: "Coverage", first: -1, ...plain(shown.coverage, "%") },
    scope.time && { id: "failed", title: "Failed", first: -1, ...plain(scope.failures) },
    scope.time && { id: "time", title: "Time", key: (at) => scope.milliseconds[at], cell: (at) => scope.time[at] },
  ].filter(Boolean);
}

function showBoard(view) {
  const { metric, scope } = view;
  const shown = rankingOf(metric, scope);
  const columns = boardColumns(view, shown);
  const asked = address.get("sort") ?? "";
  const sorted = columns.find(({ id }) => id === asked.replace(/^-/, "")) ?? columns.find(({ id }) => id === (shown.rank ? "rank" : "mean"));
  const sign = (asked === `-${sorted.id}` ? -1 : 1) * (sorted.first ?? 1);
  const head = columns.map((column, index) => {
    const sort = () => {
      choose({ sort: (column === sorted && asked !== `-${column.id}` ? "-" : "") + column.id });
      $("board").tHead.rows[0].cells[index].firstChild.focus();
    };
    const rising = (sign > 0) === (column.id !== "mean" || metric.best === "high");
    return element("th", { scope: "col", class: column.style, "aria-sort": column === sorted ? (rising ? "ascending" : "descending") : null }, column.key ? button({}, sort, column.title) : column.title);
  });
  const { key } = sorted;
  const compare = (a, b) => (key(a) == null) - (key(b) == null) || sign * ((key(a) > key(b)) - (key(a) < key(b)));
  const names = columns.findIndex(({ id }) => id === "method");
  const cells = (at, chosen) => chosen.map(({ style, cell }) => element("td", { class: style }, cell(at)));
  const [ranked, apart] = byRank(shown).map((part) => part.sort(compare).map((at) => methodRow(at, cells(at, columns.slice(0, names)), cells(at, columns.slice(names + 1)), true)));
  if (apart.length) apart.unshift(element("tr", { class: "apart" }, element("th", { colspan: columns.length, scope: "rowgroup" }, "Not ranked: these were not run on all data sets")));
  fill($("board"), element("tr", {}, head), ranked, apart);
  const meansOnly = !shown.rank && "The page has only the means here, without intervals or ranks. A * marks a method that did not answer all data sets.";
  applies("ranking", view, metric, scope, lacking(metric, scope) || meansOnly);
  $("about").textContent = [scope.about, metric.about].filter(Boolean).join(" ");
  $("notes").textContent = shown.notes.join(" ");
}

function showRepeats({ full, track }) {
  const content = (table) => () => [element("p", { class: "applies" }, `${full.title}, in ${scopeInWords(track)}, whatever scenarios are chosen.`), textTable(table, "repeats")];
  $("repeats").replaceChildren(...full.repeats[track.at].map((table) => folded("The spread between repeats and between data sets", content(table))));
}

function showHeat(view) {
  const { metric, scope } = view;
  const kept = scope.scenarios.filter((at) => at in metric.cells).map((at) => ({ ...data.scopes[at], ...metric.cells[at], ranking: metric.rankings[at] }));
  const families = [...new Set(kept.map(({ family }) => family))].map((name) => [name, kept.filter(({ family }) => family === name)]);
  const columns = families.flatMap(([, members]) => members);
  const [least, most] = extent(columns.flatMap(({ mean }) => mean.filter((value) => value != null).map((value) => merit(metric, value))));
  const few = columns.length <= 8;
  const row = (at) => columns.map(({ name, about, own, mean, gaps, ranking }) => {
    const [value, marks] = [mean[at], (gaps.includes(at) ? "*" : "") + (own.includes(at) ? "†" : "")];
    const found = value == null ? "no value" : `${metric.words} ${number(value, 3)}${marks} ${interval(ranking?.low[at], ranking?.high[at])}`.trim();
    const text = few ? number(value, 2) : withoutZero(number(value, 2));
    return heatCell(value == null ? null : (merit(metric, value) - least) / (most - least || 1), text + marks, { title: `${data.methods[at].label} in ${name}: ${found}. ${about}` });
  });
  const groups = element("tr", {}, element("th", { class: "pinned" }), families.map(([name, members]) => element("th", { scope: "colgroup", colspan: members.length }, name)));
  const heads = columnHeads(columns.map(({ name, about, family }) => [name, `${name}, of the family ${family}. ${about}`]));
  $("heat").classList.toggle("few", few);
  fill($("heat"), [heads, groups], ...byRank(rankingOf(metric, scope)).map((part) => part.map((at) => methodRow(at, null, row(at)))));
  applies("scenarios", view, metric, scope, lacking(metric, scope) || (!kept[0].ranking && "The page has no intervals for these means."));
  $("heat-readout").textContent = "";
  $("lone").textContent = metric.lone[scope.track].join(" ");
  const entries = () => [element("dl", {}, scope.scenarios.flatMap((at) => [element("dt", {}, data.scopes[at].name), element("dd", {}, data.scopes[at].about)]))];
  $("descriptions").replaceChildren(folded("What the scenarios are", entries));
}

explorable($("heat"), $("heat-readout"));
