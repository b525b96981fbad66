// Head to head: what `lagbench compare` finds for each two methods.

const VERDICTS = { 1: "better", 0: "not distinguishable", "-1": "worse" };

// The lead of `a` over `b`, or null if they share no data set. Only pairs with the higher method first are stored.
function leadOf(leads, methods, a, b, verdicts = leads?.verdicts) {
  const [one, other] = [a, b].map((at) => methods.indexOf(at));
  const [upper, lower, sign] = one < other ? [one, other, 1] : [other, one, -1];
  const pair = upper * methods.length - (upper * (upper + 1)) / 2 + lower - upper - 1;
  if (a === b || leads?.difference[pair] == null) return null;
  const signed = (thousandths) => (thousandths[pair] == null ? null : (sign * thousandths[pair]) / 1000);
  const [low, high] = (sign > 0 ? [leads.low, leads.high] : [leads.high, leads.low]).map(signed);
  const verdict = VERDICTS[sign * { "+": 1, "=": 0, "-": -1 }[verdicts[pair]]];
  return { mean: signed(leads.difference), low, high, verdict, wins: sign > 0 ? leads.wins[pair] : 100 - leads.wins[pair] };
}

function inWords(lead, a, b) {
  const [first, second] = [a, b].map((at) => data.methods[at].label);
  if (!lead) return a === b ? "Choose two different methods." : `${first} and ${second} share no scored data set here.`;
  const relation = lead.verdict === VERDICTS[0] ? "from" : "than";
  const bounds = lead.low == null ? ", for which there is no interval" : ` ${interval(lead.low, lead.high)}`;
  return `${first} is ${lead.verdict} ${relation} ${second}. Its lead is ${number(lead.mean, 3)}${bounds}, and it wins on ${lead.wins}% of the data sets.`;
}

function duellists({ full, scope, track }) {
  const entered = full.duels[track.at]?.methods ?? [];
  const shown = rankingOf(full, scope);
  return { entered, order: shown.order.filter((at) => entered.includes(at) && shown.mean[at] != null) };
}

function showPair(view) {
  const { full, scope } = view;
  const { entered, order } = duellists(view);
  if (order.length < 2) return;
  const asked = ["a", "b"].map((key) => methodNamed(address.get(key))).map((at) => (entered.includes(at) ? at : null));
  const a = asked[0] ?? order.find((at) => at !== asked[1]);
  const b = asked[1] ?? order.find((at) => at !== a);
  for (const [id, chosen] of [["first", a], ["second", b]]) offer($(id), entered.map((at) => new Option(data.methods[at].label, at)), chosen);

  const leads = full.duels[scope.at];
  const total = leadOf(leads, entered, a, b);
  const parts = Object.entries(leads.parts ?? {}).map(([at, verdicts]) => ({ ...data.scopes[at], lead: leadOf(full.duels[at], entered, a, b, verdicts) })).filter(({ lead }) => lead);
  const groups = [1, -1, 0].map((sign) => [VERDICTS[sign], parts.filter(({ lead }) => lead.verdict === VERDICTS[sign]).sort((x, y) => (sign || 1) * (y.lead.mean - x.lead.mean))]);
  const where = groups.filter(([, members]) => members.length).map(([verdict, members]) => `${verdict} in ${counted(members.length, "scenario")}`);
  $("verdict").textContent = inWords(total, a, b) + (where.length ? ` It is ${where.join(", ")}.` : "");

  const plot = intervalPlot([total ?? {}, ...parts.map(({ lead }) => lead)], 0);
  const row = ({ name, scenarios, lead }) => {
    const mark = scenarios.some((at) => full.cells[at]?.gaps.some((method) => method === a || method === b)) ? "*" : "";
    const cells = [["mean", withAside(number(lead.mean, 3) + mark, interval(lead.low, lead.high))], ["plot", plot(lead)], ["name verdict", lead.verdict], [null, `${lead.wins}%`]];
    return element("tr", { "data-verdict": lead.verdict }, element("th", { scope: "row" }, name), cells.map(([style, content]) => element("td", { class: style }, content)));
  };
  const head = [["name", "Scenario"], ["mean", "Lead"], ["plot name", "95% interval"], ["name", "Verdict"], [null, "Wins"]].map(([style, text]) => element("th", { scope: "col", class: style }, text));
  const whole = total ? [row({ ...scope, name: scope.kind === "scenario" ? scope.name : "Total", lead: total })] : [];
  fill($("pair"), element("tr", {}, head), whole, ...groups.map(([, members]) => members.map(row)));

  const quoted = (word) => (/^\w[\w.-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const narrowed = scope.kind !== "track" || tracks.length > 1 ? ` --scenario ${quoted(scope.name)}` : "";
  $("command").textContent = `lagbench compare FOLDER ${[a, b].map((at) => quoted(data.methods[at].label)).join(" ")} --metric ${quoted(full.name)}${narrowed}`;
}

function showDuels(view) {
  const { full, scope, track } = view;
  const { entered, order } = duellists(view);
  const missing = full.duels[track.at]?.left_out;
  applies("duels", view, full, scope, order.length < 2 && "Fewer than two methods have a value here.", missing && `The last ${counted(missing, "method")} of the ranking are left out.`);
  $("duel-parts").hidden = order.length < 2;
  const leads = order.map((a) => order.map((b) => leadOf(full.duels[scope.at], entered, a, b)));
  const [, most] = extent(leads.flat().map((lead) => lead?.mean ?? 0));
  const row = (a, place) => order.map((b, other) => {
    const lead = leads[place][other];
    const attributes = { title: inWords(lead, a, b), "data-a": a, "data-b": b, "data-verdict": lead?.verdict, style: `--size:${Math.abs(lead?.mean ?? 0) / (most || 1)}` };
    return element("td", attributes, withoutZero(number(lead?.mean, most < 10 ? 2 : 0)));
  });
  fill($("duel"), columnHeads(order.map((at) => [data.methods[at].label])), order.map((at, place) => methodRow(at, null, row(at, place))));
  $("duel-readout").textContent = "";
}

if ($("duels")) {
  const choosePair = (a, b) => choose({ a: data.methods[a].label, b: data.methods[b].label });
  $("first").onchange = $("second").onchange = () => choosePair($("first").value, $("second").value);
  explorable($("duel"), $("duel-readout"), ({ dataset }) => {
    choosePair(dataset.a, dataset.b);
    $("first").focus({ preventScroll: true });
    $("duels").scrollIntoView();
  });
}
