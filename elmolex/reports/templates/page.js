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

const json = script => JSON.parse(script.textContent);
const quoted = form => element("q", element("bdi", form));
const wordName = (sentence, id) => [element("bdi", sentence), `, word ${id}`];

function exampleItem(names, [sentence, firstId, isWhole, forms, rightToLeft], place, verdict) {
  const words = forms.flatMap((form, at) => [at === place ? element("mark", form) : form, " "]);
  const text = element("div", ...words, isWhole ? "" : "(in part)");
  text.dir = rightToLeft ? "rtl" : "ltr";
  return element("li", text, element("small", ...wordName(names[sentence], firstId + place), ...verdict));
}

function headVerdict(gold, predicted, wrong) {
  const head = form => (form === null ? "none (the root)" : quoted(form));
  return [": gold head ", head(gold), ...(wrong ? [", predicted head ", head(predicted)] : [", as predicted"])];
}

function listErrors(button) {
  const source = button.closest("details").querySelector("script");
  const { passages, confusions } = json(source);
  const names = json(document.getElementById("sentence-names"))[source.dataset.names];
  const dialog = document.getElementById("examples");
  const parts = [element("p", "Each error's shortest sentences are shown, and the rest are named.")];
  for (const [gold, predicted, examples, others] of confusions) {
    if (gold !== button.dataset.gold || predicted !== (button.dataset.predicted ?? predicted)) continue;
    const hasHeads = source.dataset.trees === "1" && predicted !== dialog.dataset.noWord;
    const list = element("ul", ...examples.map(([passage, place, ...heads]) =>
      exampleItem(names, passages[passage], place, hasHeads ? headVerdict(...heads) : [])));
    for (const [sentence, id, form] of others) {
      list.append(element("li", element("small", ...wordName(names[sentence], id), ": ", quoted(form))));
    }
    const error = gold === predicted ? "with a wrong head" : `predicted ${predicted}`;
    parts.push(element("h4", `Gold ${gold}, ${error}: ${list.children.length}`), list);
  }
  dialog.querySelector("h3").textContent = button.closest("details").querySelector("summary").textContent;
  dialog.querySelector("div").replaceChildren(...parts);
  dialog.showModal();
  dialog.scrollTop = 0;
}

function showPair() {
  const [system, baseline] = document.querySelectorAll(".pair select");
  if (system.value === baseline.value) system.value = "";
  for (const option of system.options) option.disabled = option.value === baseline.value;
  for (const section of document.querySelectorAll("[data-baseline]")) {
    section.hidden = section.dataset.baseline !== baseline.value;
    if (section.hidden) continue;
    for (const row of section.querySelector("tbody").rows) {
      row.hidden = !["", row.cells[0].textContent].includes(system.value);
    }
  }
}

// A browser leaves a cell that is partly in view where it is, even under the pinned ones.
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".wide :focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
});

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
  if (error) listErrors(error);
  if (heading) sortBy(heading);
  if (link) openResult(link.hash);
});
document.addEventListener("change", showPair);
if (document.querySelector(".pair")) showPair();
openResult(location.hash);
