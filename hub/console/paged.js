// A list that is shown a page at a time, so that confirming it costs the same however far one has gone.

import { h } from "./dom.js";
import { Live } from "./live.js";
import { button } from "./widgets.js";

export class Paged extends Live {
  /** `load(cursor, signal)` gives a page with its `nextCursor`. */
  constructor(load, signal, options) {
    super((attempt) => load(trail().at(-1), attempt), signal, options);
  }

  get isFirst() {
    return trail().length === 0;
  }

  pager(back = "Newer", forth = "Older") {
    const next = this.value.nextCursor;
    if (this.isFirst && !next) return null;
    return h(
      "nav.pager",
      { "aria-label": "Pages of the list" },
      button(back, () => this.#turn(trail().slice(0, -1)), { icon: "left", disabled: this.isFirst }),
      button(forth, () => this.#turn([...trail(), next]), { icon: "right", class: "reversed", disabled: !next }),
    );
  }

  async #turn(cursors) {
    history.replaceState({ cursors }, "");
    await this.restart();
    scrollTo(0, 0);
  }
}

// Kept with the history entry, so that Back returns to the same page of the list.
function trail() {
  return history.state?.cursors ?? [];
}
