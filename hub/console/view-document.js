// One document: a page beside its text.

import { amend, link } from "./address.js";
import { get } from "./api.js";
import { documentHeader } from "./document-header.js";
import { h } from "./dom.js";
import { count, number } from "./format.js";
import { icon } from "./icons.js";
import { Live } from "./live.js";
import { matchedWords } from "./marks.js";
import { PageImage } from "./page-image.js";
import { noText, pageText } from "./page-text.js";
import { session } from "./session.js";
import { button, empty, loaded, skeleton } from "./widgets.js";

const MATCHES_SHOWN = 30;

export function documentView({ id, query, signal }) {
  const path = `/v1/artifacts/${id}`;
  const image = new PageImage(id, signal);
  let page = /^[1-9]\d{0,7}$/.test(query.page) ? Number(query.page) : 1;
  let words = query.q ?? "";
  let includeHidden = false;
  let isZoomed = false;

  const concerns = (event) => event.artifactId === id;
  const shown = new Live(load, signal, { concerns });
  // These are drawn only beside the document, so they need no confirming of their own.
  const matches = new Live(findMatches, signal, { every: 60_000, concerns: (event) => concerns(event) && event.type !== "job.progress" });

  async function load(attempt) {
    const manifest = await get(path, {}, attempt);
    if (!manifest.derivation) return { manifest, text: null };
    page = Math.min(page, manifest.derivation.pagesTotal || page);
    try {
      return { manifest, text: await get(`${path}/text`, { pages: page, includeHidden }, attempt) };
    } catch (error) {
      // The text that is served has no such page.
      if (error.status === 400) return { manifest, text: null };
      throw error;
    }
  }

  async function findMatches(attempt) {
    if (!words || !session.can("memory.read")) return { items: [] };
    return get("/v2/memory/search", { q: words, artifactId: id, mode: "keyword", limit: MATCHES_SHOWN }, attempt);
  }

  const pageCount = () => shown.value?.text?.pageCount || shown.value?.manifest.derivation?.pagesTotal || 0;

  function turnTo(wanted) {
    const next = Math.max(1, Math.min(wanted, pageCount()));
    if (next === page) return;
    page = next;
    includeHidden = false;
    amend({ page });
    shown.restart();
  }

  async function find(event) {
    event.preventDefault();
    words = event.target.elements.words.value.trim();
    amend({ q: words });
    await matches.restart();
    const pages = matchingPages();
    if (pages.length && !pages.includes(page)) turnTo(pages[0]);
  }

  function setHidden(isShown) {
    includeHidden = isShown;
    return shown.restart();
  }

  function matchingPages() {
    return [...new Set(matches.value?.items.map((hit) => hit.source.page))].sort((a, b) => a - b);
  }

  function toolbar() {
    const jump = ({ target }) => {
      turnTo(Math.trunc(target.valueAsNumber) || page);
      target.value = page;
    };
    return h(
      "div.toolbar",
      h(
        "div.inline",
        button("Previous page", () => turnTo(page - 1), { icon: "left", iconOnly: true, disabled: page <= 1 }),
        h("input.page-number", { type: "number", min: 1, max: pageCount(), value: page, "aria-label": "Page", onchange: jump }),
        h("span.muted", `of ${number(pageCount())}`),
        button("Next page", () => turnTo(page + 1), { icon: "right", iconOnly: true, disabled: page >= pageCount() }),
      ),
      words && matches.value && !matches.loading && session.can("memory.read") && matchList(),
      h(
        "form.search-box",
        { role: "search", onsubmit: find },
        icon("search"),
        h("input", { type: "search", name: "words", value: words, maxlength: 2000, autocomplete: "off", placeholder: "Find in this document", "aria-label": "Find in this document" }),
      ),
    );
  }

  function matchList() {
    const pages = matchingPages();
    const lead = matches.value.nextCursor ? "Best on pages" : pages.length > 1 ? "Found on pages" : "Found on page";
    const chip = (n) => button(String(n), () => turnTo(n), { class: "chip", "aria-label": `Go to page ${n}`, "aria-current": n === page });
    return h("nav.matches", { "aria-label": "Matching pages" }, h("span.muted", pages.length ? lead : "No page matches"), pages.map(chip));
  }

  function picturePane() {
    const picture = image.draw(page, words, isZoomed);
    return h(
      "section.card.pane",
      { "aria-label": "The page" },
      h(
        "header",
        h("h2", `Page ${page}`),
        words && image.marks !== null && h("span.muted", image.marks ? `${count(image.marks, "place")} marked` : "Nothing marked"),
        button("Enlarge", () => (isZoomed = !isZoomed), { icon: "zoom", iconOnly: true, "aria-pressed": isZoomed }),
      ),
      picture,
    );
  }

  function textPane({ manifest, text }) {
    const found = text?.pages.find((candidate) => candidate.page === page);
    const content = found
      ? pageText(found, matchedWords(matches.value?.items ?? []), setHidden)
      : [h("header", h("h2", "Text")), shown.loading ? skeleton(6) : noText(manifest.derivation, page)];
    return h("section.card.pane.text", { "aria-label": "Its text" }, content);
  }

  function drawDocument(value) {
    const { manifest } = value;
    const hasPictures = /^image\/|^application\/pdf$/.test(manifest.mediaType);
    return [
      documentHeader(manifest),
      pageCount() > 0
        ? [toolbar(), h("div.panes", hasPictures && picturePane(), textPane(value))]
        : h("div.card", noText(manifest.derivation)),
      h("p.digest.muted", h("code", manifest.artifactId), h("code", `sha256:${manifest.sha256}`)),
    ];
  }

  return {
    // Without the filename, which the browser's history would keep after a revocation.
    title: "Document",
    wide: true,
    keys: { ArrowLeft: () => turnTo(page - 1), ArrowRight: () => turnTo(page + 1) },
    draw() {
      if (!shown.value) image.forget();
      const [back, label] = query.q ? [link("/search", { q: query.q }), "Search"] : [link("/documents"), "Documents"];
      return [
        h("a.back", { href: back }, icon("left"), label),
        shown.error?.status === 404
          ? empty("lock", "This document is not available", "It was removed, or you may not read it. Its owner can share it with you.")
          : loaded(shown, drawDocument),
      ];
    },
  };
}
