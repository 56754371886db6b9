// The ways to another page of a document: by its number, or by its words.

import { h } from "./dom.js";
import { number } from "./format.js";
import { button, searchBox } from "./widgets.js";

export function pageTurner(page, pageCount, turnTo) {
  function onchange({ target }) {
    target.value = turnTo(Math.trunc(target.valueAsNumber) || page);
  }
  return h(
    "div.inline",
    button("Previous page", () => turnTo(page - 1), { icon: "left", iconOnly: true, disabled: page <= 1 }),
    h("input.page-number", { type: "number", min: 1, max: pageCount, value: page, "aria-label": "Page", onchange }),
    h("span.muted", `of ${number(pageCount)}`),
    button("Next page", () => turnTo(page + 1), { icon: "right", iconOnly: true, disabled: page >= pageCount }),
  );
}

export const findBox = (words, find) => searchBox("Find in this document", { value: words }, find);

export const pagesOf = (results) => [...new Set(results?.items.map((hit) => hit.source.page))].sort((a, b) => a - b);

export function matchList(results, page, turnTo) {
  const pages = pagesOf(results);
  const lead = results.nextCursor ? "Best on pages" : pages.length > 1 ? "Found on pages" : "Found on page";
  return h(
    "nav.matches",
    { "aria-label": "Matching pages" },
    h("span.muted", pages.length ? lead : "No page matches"),
    pages.map((n) => pageChip(n, turnTo, n === page)),
  );
}

export const pageChip = (n, turnTo, isCurrent) =>
  button(String(n), () => turnTo(n), { class: "chip", "aria-label": `Go to page ${n}`, "aria-current": isCurrent });
