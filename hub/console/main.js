// Starts the console, and keeps the open view in step with the address and the session.

import { go, here, takeCode } from "./address.js";
import { closeDialog, dialog } from "./dialog.js";
import { h, mount } from "./dom.js";
import { dropCurtain } from "./dropping.js";
import { followEvents } from "./events.js";
import { announce } from "./live.js";
import { allowedSections, openView } from "./routes.js";
import { session } from "./session.js";
import { brand, shell } from "./shell.js";
import { clearToasts, toast, toasts } from "./toasts.js";
import { signInView } from "./view-sign-in.js";
import { failure } from "./widgets.js";

const gate = (title, content) => ({ title, draw: () => h("main.gate", brand(), content) });

let view = gate("Signing in", h("p.muted", { role: "status" }, "Signing in…"));
let leaving = new AbortController();
let serial = 0;

function show(open) {
  leaving.abort();
  leaving = new AbortController();
  view = { ...open(leaving.signal), serial: ++serial };
  document.title = `${view.title} · Sheaf`;
  // This also redraws.
  closeDialog();
}

const showAddress = () => show((signal) => (session.hub ? openView(here(), signal) : signInView()));

async function enter() {
  const code = takeCode();
  let problem = null;
  try {
    if (code !== null) await session.signInWithCode(code);
  } catch (error) {
    problem =
      error.status === 401 ? "This sign-in link was already used, or has expired. Ask for a new one." : error.message;
  }
  try {
    if (!session.hub) await session.resume();
  } catch (error) {
    return show(() => gate("No connection", failure(error, enter)));
  }
  if (!session.hub) return show(() => signInView(problem));
  if (!problem) return;
  showAddress();
  toast(problem, { failed: true });
}

function onKey(event) {
  const isTaken = event.target.closest("input, textarea, select, dialog, .zoomed");
  if (!session.hub || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  const search = () => (here().path === "/search" ? document.getElementById("words")?.select() : go("/search"));
  const action = event.key === "/" ? search : !event.shiftKey && view.keys?.[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

session.addEventListener("change", () => {
  clearToasts();
  if (session.hub) followEvents(announce, session.signal);
  showAddress();
});
addEventListener("hashchange", () => (location.hash.startsWith("#code=") ? enter() : showAddress()));
addEventListener("keydown", onKey);

mount(() => [session.hub ? shell(view, allowedSections()) : view.draw(), dropCurtain(), toasts(), dialog()]);
enter();
