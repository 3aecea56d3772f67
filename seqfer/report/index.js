// Sorts the rows by the clicked column, and the other way at a second click. Rows without a value stay last.

const headings = [...document.querySelectorAll("thead th")];
const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading, order) {
  for (const each of headings) each.ariaSort = each === heading ? order : null;
  const sign = order === "ascending" ? 1 : -1;
  const body = document.querySelector("tbody");
  const key = (row) => row.cells[heading.cellIndex]?.dataset ?? {};
  const lacks = (cell) => cell.value === undefined && cell.text === undefined;
  const compare = (one, other) =>
    lacks(one) || lacks(other)
      ? lacks(one) - lacks(other)
      : sign * (one.text === undefined ? one.value - other.value : collator.compare(other.text, one.text));
  body.append(...[...body.rows].sort((one, other) => compare(key(one), key(other))));
}

for (const [at, heading] of headings.entries()) {
  heading.onclick = () => {
    const order = heading.ariaSort === "descending" ? "ascending" : "descending";
    sortBy(heading, order);
    history.replaceState({ at, order }, ""); // It comes back after a reload, or a visit to a report.
  };
}
if (headings[history.state?.at]) sortBy(headings[history.state.at], history.state.order);
onhashchange = () => {
  const at = headings.findIndex((heading) => heading.ariaSort);
  if (at >= 0) history.replaceState({ at, order: headings[at].ariaSort }, "");
};
