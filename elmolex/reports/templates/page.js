function sortBy(heading) {
  const table = heading.closest("table");
  const numeric = heading.classList.contains("n");
  const before = heading.getAttribute("aria-sort");
  const sign = (before ? before === "ascending" : numeric) ? -1 : 1;
  const text = row => row.cells[heading.cellIndex].textContent.trim();
  const order = numeric
    ? (a, b) => parseFloat(a) - parseFloat(b)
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

document.addEventListener("click", ({ target }) => {
  const heading = target.closest(".sortable th");
  const link = target.closest("a");
  if (heading) sortBy(heading);
  if (link) openResult(link.hash);
});
openResult(location.hash);
