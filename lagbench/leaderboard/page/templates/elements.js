// Small parts of the page.

const $ = (id) => document.getElementById(id);

// Children go in as nodes or as text, never as markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value != null) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child != null));
  return node;
}

const button = (attributes, onclick, ...children) => Object.assign(element("button", { type: "button", ...attributes }, ...children), { onclick });
const number = (value, digits) => (value == null ? "–" : value.toFixed(digits).replace(/^-(0\.?0*)$/, "$1").replace("-", "−"));
const interval = (low, high, digits = 3) => (low == null ? "" : `[${number(low, digits)}, ${number(high, digits)}]`);
const withAside = (text, aside) => (aside ? [text, " ", element("small", {}, aside)] : [text]);
const extent = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
const breakable = (name) => name.split(/(?<=[_,=])|(?=\[)/).flatMap((part) => [part, element("wbr", {})]);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function offer(select, options, value) {
  select.replaceChildren(...options.filter(Boolean));
  select.value = value;
}

// `content` is made when the reader first opens it.
function folded(label, content) {
  const node = element("details", {}, element("summary", {}, label));
  node.addEventListener("toggle", () => node.append(...content()), { once: true });
  return node;
}

function download(name, type, text) {
  element("a", { download: name, href: URL.createObjectURL(new Blob([text], { type })) }).click();
}

function methodRow(at, before, after, inFull = false) {
  const { label, tags, baseline } = data.methods[at];
  const shown = tags.filter((tag) => inFull || !["adapted", "developed on data"].includes(tag));
  const link = element("a", { href: `#method-${at}` }, breakable(label));
  const name = element("th", { scope: "row" }, link, shown.flatMap((tag) => [" ", element("span", { class: `tag${tag === "ours" ? " ours" : ""}` }, tag)]));
  return element("tr", { class: baseline ? "baseline" : null }, before, name, after);
}

// Returns what draws one of the estimates, each a mean, low and high, on a scale that they share.
function intervalPlot(estimates, reference) {
  const [least, most] = extent([reference ?? 0, ...estimates.flatMap(({ mean, low, high }) => (mean == null ? [] : [low ?? mean, high ?? mean]))]);
  const place = (value) => (100 * (value - least)) / (most - least || 1);
  const mark = (kind, from, to) => (from == null ? null : element("i", { class: kind, style: `left:${place(from)}%;` + (to == null ? "" : `width:${place(to) - place(from)}%`) }));
  return ({ mean, low, high }) => element("div", { class: "track", "aria-hidden": true }, mark("zero", reference), mark("range", low, high), mark("dot", mean));
}
