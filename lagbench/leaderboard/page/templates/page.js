// Which part of the page follows which choice.

const SCOPE = ["track", "family", "scenario"];
const VIEW = [...SCOPE, "metric"];
const PARTS = [
  ["theme", ["theme"], showTheme],
  ["choices", VIEW, showChoices],
  ["ranking", [...VIEW, "sort"], showBoard],
  ["ranking", VIEW, showRepeats],
  ["scenarios", VIEW, showHeat],
  ["duels", VIEW, showDuels],
  ["duels", [...VIEW, "a", "b"], showPair],
  ["sweeps", VIEW, showSweeps],
  ["sweeps", [...VIEW, "colour"], showColours],
  ["selection", VIEW, showSelection],
  ["calibration", SCOPE, showCalibration],
  ["time", VIEW, showTime],
  ["examples", [...SCOPE, "example"], showExample],
  ["examples", [...SCOPE, "example", "answer"], showAnswer],
].filter(([id]) => $(id));
const shownFor = new Map();

function show() {
  // The section that the reader is in stays where it is, although those above it change their height.
  const reading = [...document.querySelectorAll("section")].findLast((node) => node.getBoundingClientRect().top < innerHeight / 3);
  const before = reading?.getBoundingClientRect().top;
  const view = currentView();
  for (const [, choices, showPart] of PARTS) {
    const chosen = JSON.stringify(choices.map((name) => address.getAll(name)));
    if (shownFor.get(showPart) !== chosen) showPart(view);
    shownFor.set(showPart, chosen);
  }
  if (reading) scrollBy(0, reading.getBoundingClientRect().top - before);
}

for (const cell of document.querySelectorAll("#agreement td")) {
  const value = parseFloat(cell.textContent);
  if (!Number.isNaN(value)) cell.replaceWith(heatCell(Math.max(value, 0), number(value, 2)));
}
for (const scroller of document.querySelectorAll(".scroll")) {
  // Words do not scroll with their table.
  const caption = scroller.querySelector("caption");
  if (caption) scroller.before(element("p", { class: "caption" }, caption.textContent));
  caption?.remove();
  scroller.after(...scroller.querySelectorAll("p"));
  equip(scroller);
}
show();
await figuresDrawn();
document.body.dataset.ready = true;
