function sortBy(heading) {
  const table = heading.closest("table");
  const numeric = heading.classList.contains("n");
  const before = heading.getAttribute("aria-sort");
  const sign = (before ? before === "ascending" : numeric) ? -1 : 1;
  const text = row => row.cells[heading.cellIndex].textContent.trim();
  const value = cell => parseFloat(cell.replace("−", "-").replace("<", ""));
  const order = numeric
    ? (a, b) => value(a) - value(b)
    : (a, b) => a.localeCompare(b, "en", { numeric: true });
  const rows = [...table.tBodies[0].rows];
  // Empty cells come last in both directions.
  rows.sort((a, b) => !text(a) - !text(b) || sign * order(text(a), text(b)));
  table.tBodies[0].append(...rows);
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

function openResult(hash) {
  document.getElementById(hash.slice(1))?.setAttribute("open", "");
}

// Text only ever enters the page as text nodes.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function exampleItem([name, forms, rightToLeft], place, verdict) {
  const words = forms.flatMap((form, at) => [at === place ? element("mark", form) : form, " "]);
  const text = element("div", ...words);
  text.dir = rightToLeft ? "rtl" : "ltr";
  return element("li", text, element("small", element("bdi", name), ...verdict));
}

function headVerdict(gold, predicted, wrong) {
  const head = form => (form === null ? "the root" : element("q", element("bdi", form)));
  if (!wrong) return [": the head, ", head(gold), ", is right"];
  return [": wrong head, ", head(predicted), " for ", head(gold)];
}

function listExamples(button) {
  const source = button.closest("details").querySelector("script");
  const { passages, confusions } = JSON.parse(source.textContent);
  const dialog = document.getElementById("examples");
  const parts = [];
  for (const [gold, predicted, errors, examples] of confusions) {
    if (gold !== button.dataset.gold || predicted !== (button.dataset.predicted ?? predicted)) continue;
    const hasHeads = source.dataset.trees === "1" && predicted !== dialog.dataset.noWord;
    const items = examples.map(([passage, place, ...heads]) =>
      exampleItem(passages[passage], place, hasHeads ? headVerdict(...heads) : []));
    const error = gold === predicted ? `${gold} with a wrong head` : `${gold} as ${predicted}`;
    parts.push(element("h4", `${error}: ${examples.length} of ${errors}`), element("ul", ...items));
  }
  const limit = `Each error has up to ${dialog.dataset.limit} of its sentences, the shortest first.`;
  dialog.querySelector("h3").textContent = button.closest("details").querySelector("summary").textContent;
  dialog.querySelector("div").replaceChildren(element("p", limit), ...parts);
  dialog.showModal();
  dialog.scrollTop = 0;
}

// A closed result would be left off the paper.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach(one => (one.open = true));
  addEventListener("afterprint", () => closed.forEach(one => (one.open = false)), { once: true });
});

document.addEventListener("click", ({ target }) => {
  const heading = target.closest(".sortable th");
  const link = target.closest("a");
  const error = target.closest("[data-gold]");
  if (error) listExamples(error);
  if (heading) sortBy(heading);
  if (link) openResult(link.hash);
});
openResult(location.hash);
