// Part of one data set, its truth, and a method's answer.

function chosenExample({ scope }) {
  const offered = data.examples.filter(({ scenario }) => scope.scenarios.includes(scenario));
  return { offered, example: offered.find(({ scenario }) => data.scopes[scenario].name === address.get("example")) ?? offered[0] };
}

function showExample(view) {
  const { offered, example } = chosenExample(view);
  applies("examples", view, null, view.scope, !example && "The page has no example from there.");
  $("example-parts").hidden = !example;
  if (!example) return;
  const { name, about, generator } = data.scopes[example.scenario];
  offer($("example"), offered.map(({ scenario }) => new Option(data.scopes[scenario].name)), name);
  const named = (words, code) => (code ? [` ${words} `, element("code", {}, code), "."] : []);
  $("example-about").replaceChildren(about, ...named("Shown here:", example.case), ...named("Generator:", generator));
  const truth = unpacked(example.truth);
  const unscored = truth.datasets.rows.filter(({ kind }) => kind === "not scored").length;
  const scored = truth.datasets.rows.length - unscored;
  $("truth-about").textContent = `${scored ? counted(scored, "edge") : "No edge"} to find.${unscored ? ` Pale and dotted: ${counted(unscored, "edge")} between pairs that are not scored.` : ""}`;
  for (const [id, label, spec] of [["courses", "Time courses of the first variables", example.courses], ["truth", "The true graph", truth]]) {
    $(id).replaceChildren(figure(id, label, 300));
    drawFigure($(id).querySelector(".chart"), spec);
  }
}

function showAnswer(view) {
  const { example } = chosenExample(view);
  if (!example) return;
  const asked = methodNamed(address.get("answer"));
  const at = asked >= 0 ? asked : (data.order.find((each) => each in example.answers) ?? data.order[0]);
  offer($("answerer"), data.order.map((each) => new Option(data.methods[each].label, each)), at);
  const found = example.answers[at];
  $("answer-title").textContent = `${found ? "Answer of" : "No answer from"} ${data.methods[at].label}`;
  // An empty graph would pass for a perfect answer where there are no edges.
  $("answer").replaceChildren(...(found ? [figure("answer", "The method's edges", 300)] : []));
  $("answer-about").textContent = "It declined this data set, failed or was not run, or its answer was not kept.";
  if (!found) return;
  const { rule, ...links } = found;
  const size = example.answer.datasets.nodes.length;
  const rows = Object.entries(links).flatMap(([kind, pairs]) => pairs.map((pair) => ({ source: Math.floor(pair / size), target: pair % size, kind })));
  $("answer-about").textContent = `Drawn are ${example.rules[rule]}: ${links.found.length} found, ${links.false.length} false and ${links.missed.length} missed.`;
  drawFigure($("answer").querySelector(".chart"), { ...example.answer, datasets: { ...example.answer.datasets, rows } });
}

if ($("examples")) {
  $("example").onchange = ({ target }) => choose({ example: target.value });
  $("answerer").onchange = ({ target }) => choose({ answer: data.methods[target.value].label });
}
