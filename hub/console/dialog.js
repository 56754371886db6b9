// One modal dialog at a time. The browser keeps the focus inside it, and gives it back afterwards.

import { h, redraw } from "./dom.js";
import { message } from "./format.js";
import { button, notice } from "./widgets.js";

let current = null;
let serial = 0;

/**
 * `body(attempt)` draws the content, where `attempt(work)` runs something and shows its failure.
 * `submit(formData)` is the main action, named by `verb`. The dialog closes after it, unless it `staysOpen`.
 */
export function openDialog(options) {
  current?.element?.close();
  current = { ...options, key: ++serial, busy: false, error: null };
  redraw();
}

export function closeDialog() {
  current?.element?.close();
  current = null;
  redraw();
}

export const confirmFirst = (title, text, verb, submit) =>
  openDialog({ title, body: () => h("p", text), verb, submit, danger: true });

export function dialog() {
  if (!current) return null;
  const open = current;
  const close = () => open === current && closeDialog();

  async function attempt(work) {
    if (open.busy) return;
    Object.assign(open, { busy: true, error: null });
    redraw();
    try {
      await work();
    } catch (error) {
      open.error = error.message;
    }
    open.busy = false;
    redraw();
  }

  function onsubmit(event) {
    event.preventDefault();
    attempt(async () => {
      await open.submit(new FormData(event.target), event.target);
      if (!open.staysOpen) close();
    });
  }

  const tone = open.danger ? "danger" : "primary";
  return h(
    "dialog",
    {
      key: open.key,
      "aria-labelledby": "dialog-title",
      onclose: close,
      mounted: (element) => (open.element = element).showModal(),
    },
    h(
      "form",
      { onsubmit },
      h("h2", { id: "dialog-title" }, open.title),
      open.body(attempt),
      open.error && h("div", { role: "alert" }, notice("bad", message(open.error))),
      h(
        "div.actions",
        button(open.verb ? "Cancel" : "Done", close),
        open.verb && h("button.button", { class: tone, "aria-busy": open.busy }, open.verb),
      ),
    ),
  );
}
