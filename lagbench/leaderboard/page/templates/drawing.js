// Figures that follow their holder's width and the page's theme. CONFIG and DARK come from plot/style.py.

const figures = new Map();
const waiting = new Set();
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let working = null;

const isDark = () => (document.documentElement.dataset.theme ?? (prefersDark.matches ? "dark" : "light")) === "dark";

// Data and their names stay as they are, even if they look like a colour.
function darkened(part) {
  if (Array.isArray(part)) return part.map(darkened);
  if (part === null || typeof part !== "object") return Object.hasOwn(DARK, part) ? DARK[part] : part;
  return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, ["datasets", "domain", "params"].includes(key) ? value : darkened(value)]));
}

function fitted(given, width) {
  const spec = structuredClone({ ...(typeof given === "function" ? given(width) : given), config: CONFIG });
  // A square figure, such as a graph, keeps its shape and is scaled as a whole.
  if (spec.facet) spec.spec.width = width - 50;
  else if (spec.width !== spec.height) Object.assign(spec, { width, autosize: { type: "fit-x", contains: "padding" } });
  spec.config.axis.labelLimit = Math.min(230, 0.42 * width);
  return isDark() ? darkened(spec) : spec;
}

async function draw(holder) {
  const figure = figures.get(holder);
  figure.drawn?.finalize();
  const options = { actions: false, renderer: "svg", mode: "vega-lite", tooltip: { theme: isDark() ? "dark" : "light" } };
  figure.drawn = await vegaEmbed(holder, fitted(figure.spec, holder.clientWidth), options);
  holder.style.minHeight = `${holder.firstElementChild?.getBoundingClientRect().height ?? 0}px`;
}

// One at a time and the nearest first, so that the page answers to clicks while they appear.
async function work() {
  const distance = (holder) => Math.abs(holder.getBoundingClientRect().top - innerHeight / 3);
  do {
    await new Promise((resume) => setTimeout(resume));
    for (const [holder, { drawn }] of figures) {
      if (holder.isConnected) continue;
      drawn?.finalize();
      figures.delete(holder);
      waiting.delete(holder);
    }
    const [next] = [...waiting].sort((one, other) => distance(one) - distance(other));
    if (waiting.delete(next) && next.clientWidth) await draw(next).catch(console.error);
  } while (waiting.size);
  working = null;
}

function queue(holders) {
  for (const holder of holders) waiting.add(holder);
  working ??= work();
}

// `spec` is Vega-Lite without a config, or a function from the width in pixels to that.
window.drawFigure = (holder, spec) => {
  figures.set(holder, Object.assign(figures.get(holder) ?? {}, { spec }));
  queue([holder]);
};
window.figuresDrawn = async () => working;
window.figureAsSvg = async (holder) => (await working, figures.get(holder).drawn.view.toSVG());
window.inEitherTheme = (colour) => `light-dark(${colour}, ${DARK[colour] ?? colour})`;

const redraw = () => queue(figures.keys());
prefersDark.addEventListener("change", redraw);
new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ["data-theme"] });

let pageWidth = document.body.clientWidth;
addEventListener("resize", () => {
  if (pageWidth !== (pageWidth = document.body.clientWidth)) redraw();
});
