// The reader's choices. They live in the query of the page's address, and nowhere else.

const data = JSON.parse(document.getElementById("data").textContent);
const address = new URLSearchParams(location.search);

// Null removes a choice, and a list gives it several values.
function choose(choices) {
  for (const [name, value] of Object.entries(choices)) {
    address.delete(name);
    for (const each of [value ?? []].flat()) address.append(name, each);
  }
  show();
  history.replaceState(null, "", Object.assign(new URL(location), { search: address }));
}

for (const [at, scope] of data.scopes.entries()) scope.at = at;
const tracks = data.scopes.filter(({ kind }) => kind === "track");
const methodNamed = (label) => data.methods.findIndex((method) => method.label === label);
const metricNamed = (name) => data.metrics.find((metric) => metric.name === name);
const hasValues = (metric, scope) => scope.scenarios.some((at) => at in metric.cells);

// A name that these results lack counts as no choice.
function chosenScope() {
  const named = (kind, track) => data.scopes.find((scope) => scope.kind === kind && scope.name === address.get(kind) && (track ?? scope.track) === scope.track);
  const track = named("track");
  return named("scenario") ?? named("family", track?.at) ?? track ?? tracks[0];
}

// As in `lagbench compare`, the false-positive rate stands in for skill where nothing has an edge.
function orStandIn(metric, scope) {
  const rate = metricNamed("false_positive_rate");
  return metric.name === "skill" && !hasValues(metric, scope) && rate && hasValues(rate, scope) ? rate : metric;
}

// `metric` is what is shown for the `asked` one. `full` is the same, if the page has its later sections.
function currentView() {
  const scope = chosenScope();
  const asked = metricNamed(address.get("metric")) ?? data.metrics[0];
  const metric = orStandIn(asked, scope);
  return { scope, track: tracks[scope.track], asked, metric, full: metric.duels ? metric : orStandIn(data.metrics[0], scope) };
}

function scopeInWords({ kind, name }) {
  if (kind !== "track") return `the ${kind} ${name}`;
  return tracks.length > 1 ? `all scenarios of the track ${name}` : "all scenarios";
}

// Each section says what it shows, and which choice does not apply to it.
function applies(section, view, metric, scope, ...more) {
  const inFull = data.metrics.filter(({ duels }) => duels).map(({ words }) => words).join(", ");
  const caveats = [
    metric && view.metric !== view.asked && `There are no edges here, and so no ${view.asked.words}.`,
    metric && metric !== view.metric && `The chosen metric does not apply: this section has ${inFull}. For ${view.metric.words}, write the report with --metric ${view.metric.name}.`,
    !metric && "The chosen metric does not apply.",
    scope !== view.scope && `The chosen ${view.scope.kind} does not apply.`,
    ...more,
  ].filter(Boolean);
  const shown = `${metric ? `${metric.title}, in` : "In"} ${scopeInWords(scope)}.`;
  $(section).querySelector(".applies").replaceChildren(element("b", {}, shown), " ", caveats.join(" "));
}

const lacking = (metric, scope) => !hasValues(metric, scope) && `No method has a value for ${metric.words} here.`;

function showChoices({ scope, track, asked }) {
  const group = (label, kind) => {
    const members = data.scopes.filter((each) => each.kind === kind && each.track === track.at);
    return members.length ? element("optgroup", { label }, members.map(({ name, at }) => new Option(name, at))) : null;
  };
  offer($("track"), tracks.map(({ name, at }) => new Option(name, at)), track.at);
  offer($("scope"), [new Option("All", track.at), group("Families", "family"), group("Single scenarios", "scenario")], scope.at);
  offer($("metric"), data.metrics.map(({ title, name }) => new Option(title, name)), asked.name);
}

$("track").onchange = $("scope").onchange = ({ target }) => {
  const { kind, name, track } = data.scopes[target.value];
  choose({ family: null, scenario: null, [kind]: name, track: tracks.length > 1 ? tracks[track].name : null });
};
$("metric").onchange = ({ target }) => choose({ metric: target.value });
$("theme").onchange = ({ target }) => choose({ theme: target.value || null });

function showTheme() {
  const theme = address.get("theme");
  $("theme").value = ["light", "dark"].includes(theme) ? theme : "";
  if ($("theme").value) document.documentElement.dataset.theme = theme;
  else delete document.documentElement.dataset.theme;
}
