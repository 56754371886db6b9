// What stands above a document's pages: its facts, its actions, and the state of its reading.

import { audience, mayChangeAccess, mayManage, openSharing } from "./access.js";
import { cancelJob, download, moveToTrash, openReadAgain } from "./actions.js";
import { go } from "./address.js";
import { h } from "./dom.js";
import { bytes, name, when } from "./format.js";
import { isUnderWay, jobStatus, STATUSES } from "./reading.js";
import { button, facts, heading, notice } from "./widgets.js";

const PROBLEMS_SHOWN = 12;

export function documentHeader(manifest) {
  const { artifactId, filename, derivation: job } = manifest;
  const isReadable = job || /^(image|text)\/|^application\/pdf$/.test(manifest.mediaType);
  const isManager = mayManage(manifest);
  const trash = () => moveToTrash(artifactId, filename, () => go("/documents"));
  return [
    heading(
      name(filename),
      facts(audience(manifest), bytes(manifest.sizeBytes), [`added by ${manifest.createdBy} `, when(manifest.createdAt)]),
      mayChangeAccess(manifest) && button("Share", () => openSharing(manifest), { icon: "people" }),
      isManager && isReadable && button("Read again", () => openReadAgain(manifest), { icon: "again" }),
      button("Download", () => download(manifest), { icon: "download", iconOnly: true }),
      isManager && button("Move to trash", trash, { icon: "trash", iconOnly: true }),
    ),
    isUnderWay(job)
      ? h("div.card.under-way", jobStatus(job), h("span.muted", job.waitingFor), isManager && button("Stop reading", () => cancelJob(job)))
      : job && job.status !== "completed" && shortfall(job),
  ];
}

function shortfall({ status, message, problems }) {
  const pages = [...new Set(problems.map((problem) => problem.page))];
  const more = pages.length > PROBLEMS_SHOWN ? ` and ${pages.length - PROBLEMS_SHOWN} more` : "";
  return notice(
    status === "failed" ? "bad" : "warn",
    h("p", h("strong", `${STATUSES[status]}. `), message),
    pages.length > 0 && h("p", `Pages that lack text: ${pages.slice(0, PROBLEMS_SHOWN).join(", ")}${more}.`),
  );
}
