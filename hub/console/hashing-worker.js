// Hashes one file, whole and by chunk, with only two chunks in memory.

import { hex, Sha256 } from "./sha256.js";

const digestOf = async (bytes) =>
  crypto.subtle
    ? hex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)))
    : new Sha256().update(bytes).hexDigest();

onmessage = async ({ data: { file, chunkSize } }) => {
  const read = (offset) => file.slice(offset, offset + chunkSize).arrayBuffer();
  const whole = new Sha256();
  const chunks = [];
  try {
    for (let offset = 0, next = read(0); offset < file.size; offset += chunkSize) {
      const bytes = new Uint8Array(await next);
      next = read(offset + chunkSize);
      const chunk = digestOf(bytes);
      whole.update(bytes);
      chunks.push(await chunk);
      postMessage({ done: offset + bytes.length });
    }
    postMessage({ digests: { whole: whole.hexDigest(), chunks } });
  } catch {
    postMessage({ failed: true });
  }
};
