// What every table can do: scroll without cutting a number, be saved, and be explored without a mouse.

// The names stay in view. A column that only partly fits is blank, since half a number reads as another.
function fitColumns(scroller) {
  const name = scroller.querySelector("tbody th[scope=row]");
  scroller.previousElementSibling.hidden = scroller.scrollWidth <= scroller.clientWidth + 1;
  scroller.nextElementSibling.hidden = !name;
  if (!name) return;
  const [frame, pinned] = [scroller, name].map((node) => node.getBoundingClientRect());
  const cut = [...name.parentNode.cells].map((cell) => {
    const { left, right, width } = cell.getBoundingClientRect();
    return cell !== name && width <= frame.width - pinned.width && [frame.left, pinned.right, frame.right].some((edge) => left < edge - 1 && right > edge + 1);
  });
  for (const { cells } of name.closest("table").rows) {
    if (cells.length !== cut.length) continue;
    cut.forEach((isCut, at) => cells[at].classList.toggle("cut", isCut));
    cells[name.cellIndex].classList.add("pinned");
  }
  scroller.style.scrollPaddingLeft = `${pinned.width}px`;
}

// Intervals and tags get columns of their own. A text that could start a formula gets a leading quote.
function asCsv(table) {
  const split = (cell) => {
    const copy = cell.cloneNode(true);
    const asides = [...copy.querySelectorAll("small, .tag")].map((node) => (node.remove(), node.textContent));
    return [copy.textContent.trim(), asides.join(", ")];
  };
  const width = table.tHead.rows[0].cells.length;
  const whole = [table.tHead.rows[0], ...table.querySelectorAll("tbody tr")].filter(({ cells }) => cells.length === width);
  const [head, ...body] = whole.map(({ cells }) => [...cells].filter((cell) => !cell.matches(".plot")).map(split));
  const hasAside = head.map((_, at) => body.some((row) => row[at][1]));
  const asideOf = (at) => (body.some((row) => row[at][1].startsWith("[")) ? "95% interval" : "tags");
  const lines = [head.map(([text], at) => [text, `${text} ${asideOf(at)}`]), ...body].map((row) => row.flatMap((cell, at) => cell.slice(0, 1 + hasAside[at])));
  const field = (shown) => {
    const text = shown.replace(/−(?=[\d.])/g, "-");
    return `"${/^[=+\-@\t\r]/.test(text) && !/^-[\d.]+$/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  };
  // Without the first character, Excel misreads all that is not ASCII.
  return `\ufeff${lines.map((line) => line.map(field).join(",")).join("\r\n")}\r\n`;
}

const resizes = new ResizeObserver((entries) => new Set(entries.map(({ target }) => target.closest(".scroll"))).forEach(fitColumns));

function equip(scroller) {
  const table = scroller.querySelector("table");
  const save = () => download(`${scroller.dataset.name}.csv`, "text/csv", asCsv(table));
  const label = `Save as CSV: ${scroller.getAttribute("aria-label")}`;
  scroller.before(element("div", { class: "more", hidden: "" }, "Scroll sideways for more ↔"));
  scroller.after(button({ class: "save", "aria-label": label }, save, "Save CSV"));
  scroller.onscroll = () => fitColumns(scroller);
  for (const node of [scroller, table]) resizes.observe(node);
}

function fill(table, head, ...bodies) {
  table.replaceChildren(element("thead", {}, head), ...bodies.filter((rows) => rows.length).map((rows) => element("tbody", {}, rows)));
  table.hidden = !table.tBodies.length;
  table.querySelector("td[title]")?.setAttribute("tabindex", 0);
  fitColumns(table.parentNode);
}

// A table as tables/text_table.py describes it.
function textTable({ title, header, rows, notes = [] }, name) {
  const head = element("tr", {}, header.map((text, at) => element("th", { scope: "col", class: at ? null : "name" }, text)));
  const line = ([[label, tags], ...cells]) => element("tr", {}, element("th", { scope: "row" }, breakable(label), tags ? withAside("", tags) : null), cells.map((cell) => element("td", {}, withAside(...cell))));
  const table = element("table", {}, element("thead", {}, head), element("tbody", {}, rows.map(line)));
  const scroller = element("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": title, "data-name": name }, table);
  const block = element("div", {}, element("p", { class: "caption" }, title), scroller, notes.map((note) => element("p", { class: "note" }, note)));
  equip(scroller);
  return block;
}

// Light and dark, from the worst value to the best.
const HEAT = ["#f7f9fb, #18212b", "#c6dbef, #1d3a55", "#6baed6, #245f8f", "#2171b5, #3383c4", "#08306b, #a9d4f5"].map((pair) => `light-dark(${pair})`);

function heatCell(shade, text, attributes = {}) {
  if (shade == null) return element("td", attributes, "–");
  const along = shade * (HEAT.length - 1);
  const stop = Math.min(Math.floor(along), HEAT.length - 2);
  const colour = `color-mix(in srgb, ${HEAT[stop]}, ${HEAT[stop + 1]} ${(100 * (along - stop)).toFixed(1)}%)`;
  const ink = shade > 0.7 ? "light-dark(#fff, #000)" : "light-dark(#000, #fff)";
  return element("td", { ...attributes, style: `background:${colour};color:${ink}` }, text);
}

const withoutZero = (text) => text.replace(/^(−?)0\./, "$1.").replace("−", "-");
const columnHeads = (names) => element("tr", {}, element("th", { scope: "col" }, element("i", { class: "unseen" }, "Method")), names.map(([name, title]) => element("th", { scope: "col", title }, element("span", {}, name))));

// A tap or the arrow keys go to a cell, and `readout` says what a mouse would see there.
function explorable(table, readout, pick) {
  const visit = (cell) => {
    if (!cell?.title) return;
    table.querySelector("[tabindex]")?.removeAttribute("tabindex");
    cell.tabIndex = 0;
    cell.focus();
  };
  table.addEventListener("focusin", ({ target }) => (readout.textContent = target.title));
  table.onclick = ({ target }) => {
    const cell = target.closest("td, th");
    visit(cell);
    if (cell?.title) pick?.(cell);
  };
  table.onkeydown = (event) => {
    const cell = event.target;
    const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    if (!cell.title || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!step) return pick?.(cell);
    const rows = [table.rows[0], ...table.querySelectorAll("tbody tr")];
    visit(rows[rows.indexOf(cell.parentNode) + step[0]]?.cells[cell.cellIndex + step[1]]);
  };
}
