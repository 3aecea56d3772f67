// Sorts the rows by the clicked column, and the other way at a second click. Rows without a value stay last.

const headings = document.querySelectorAll("thead th");
for (const heading of headings) {
  heading.onclick = () => {
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    for (const each of headings) each.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const rank = (row) => sign * Number(row.cells[heading.cellIndex]?.dataset.value ?? sign * Number.MAX_VALUE);
    const body = document.querySelector("tbody");
    body.append(...[...body.rows].sort((one, other) => rank(one) - rank(other)));
  };
}
