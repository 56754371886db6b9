// What can be done to a document, a job or a note, from whichever view.

import { post, remove, request } from "./api.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { bytes, message, name, plainName } from "./format.js";
import { refreshAll } from "./live.js";
import { session } from "./session.js";
import { toast } from "./toasts.js";
import { button, choice, notice } from "./widgets.js";

// A link cannot carry the token, so the browser must hold the whole file before it saves it.
const LARGEST_DOWNLOAD = 1e9;
const OCR_MODES = {
  auto: ["Where it is needed", "Pages with a sound text layer keep it."],
  force: ["On every page", "For a text layer that is wrong, or for the labels in figures."],
  off: ["Never", "Scanned pages stay unread."],
};

const pathOf = (id) => (id.startsWith("mem_") ? `/v2/memory/notes/${id}` : `/v1/artifacts/${id}`);

/** `leave` is for a view that shows only this item. */
export async function moveToTrash(id, title, leave = refreshAll) {
  await remove(pathOf(id));
  await leave();
  toast([name(title), " is in the trash."], { action: button("Undo", () => restore(id, title)) });
}

export async function restore(id, title) {
  await post(`${pathOf(id)}/restore`);
  await refreshAll();
  toast([name(title), " is restored."]);
}

export const cancelJob = (job) => post(`/v1/derivations/${job.jobId}/cancel`).then(refreshAll);

export const readAgain = ({ artifactId, languages, ocr }) =>
  post(`${pathOf(artifactId)}/derive`, { languages, ocr, retry: true });

export function openReadAgain({ artifactId, filename, derivation }) {
  const { languages: installed, defaultLanguages, advice } = session.hub.ocr;
  const chosen = derivation?.languages ?? defaultLanguages;
  const mode = ([value, words]) =>
    choice("radio", { name: "ocr", value, checked: value === (derivation?.ocr ?? "auto") }, ...words);
  const language = (value) => choice("checkbox", { name: "language", value, checked: chosen.includes(value) }, value);
  openDialog({
    title: "Read again",
    verb: "Read again",
    body: () => [
      h("p.muted", name(filename)),
      advice && notice("warn", message(advice)),
      h("fieldset", h("legend", "Use OCR"), Object.entries(OCR_MODES).map(mode)),
      h("fieldset.columns", h("legend", "Languages"), [...new Set([...chosen, ...installed])].map(language)),
      h("small.muted", "The present text stays until the new one is ready."),
    ],
    async submit(data) {
      const languages = data.getAll("language");
      if (!languages.length) throw new Error("Choose at least one language.");
      await readAgain({ artifactId, languages, ocr: data.get("ocr") });
      await refreshAll();
    },
  });
}

export async function download({ artifactId, filename, sizeBytes }) {
  if (sizeBytes > LARGEST_DOWNLOAD) {
    throw new Error(`For a file over ${bytes(LARGEST_DOWNLOAD)}, run \`sheaf download ${artifactId}\`.`);
  }
  const response = await request("GET", `${pathOf(artifactId)}/content`, { signal: session.signal });
  // Without its own type, so that no browser can be led to run it in the console's origin.
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: plainName(filename) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
