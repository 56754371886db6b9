// What surrounds every view.

import { link } from "./address.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { isStale } from "./live.js";
import { session } from "./session.js";
import { transfers } from "./uploads.js";
import { button, notice } from "./widgets.js";

const LOGO = new URL("logo.svg", import.meta.url).href;

export const brand = () => h("div.brand", h("img", { src: LOGO, alt: "", width: 28, height: 28 }), "Sheaf");

export function shell(view, sections) {
  const { everyday = [], operator } = Object.groupBy(sections, ({ anyOf }) =>
    anyOf.includes("hub.admin") ? "operator" : "everyday",
  );
  const entry = (section) =>
    h(
      "a",
      {
        href: link(section.path),
        "aria-current": section === view.section && "page",
        "aria-keyshortcuts": section.shortcut,
      },
      icon(section.icon),
      section.label,
      section.shortcut && h("kbd", { "aria-hidden": true }, section.shortcut),
      section.path === "/documents" &&
        transfers.size > 0 &&
        h("span.badge.good", { title: "Uploads" }, icon("upload"), transfers.size),
    );
  return h(
    "div.shell",
    button("Skip to content", () => document.querySelector("main").focus(), { class: "skip" }),
    h(
      "header.sidebar",
      brand(),
      h(
        "nav",
        { "aria-label": "Sections" },
        everyday.map(entry),
        operator && [h("p.group", "Operate"), operator.map(entry)],
      ),
      h(
        "div.viewer",
        h("span", { title: session.hub.principal.scopes.join(", ") }, session.subject),
        button("Sign out", () => session.signOut(), { icon: "leave", iconOnly: true }),
      ),
    ),
    h(
      "main",
      { key: view.serial, class: view.wide && "wide", tabindex: -1, mounted: arrive },
      isStale() &&
        h(
          "div",
          { role: "alert" },
          notice("warn", "The hub is not answering, so this may be out of date. Trying again."),
        ),
      view.draw(),
    ),
  );
}

function arrive(main) {
  scrollTo(0, 0);
  if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
}
