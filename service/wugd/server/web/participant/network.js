// Requests that outlast a bad connection, and say so while they do. Each is safe to send again.

import { labels } from "./forms.js";

const SLOW_MS = 2_000;
const TIMEOUT_MS = 20_000;
const LONGEST_PAUSE_MS = 8_000;

/** The service answered, and the answer is no. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const connection = { isDown: false, isSlow: false };

function report(changes) {
  const { isDown, isSlow } = Object.assign(connection, changes);
  document.getElementById("offline").textContent = isDown ? labels.offline : isSlow ? labels.waiting : "";
}

/** For what the participant has to wait for. */
export function whileWaiting(promise) {
  const timer = setTimeout(() => report({ isSlow: true }), SLOW_MS);
  return promise.finally(() => {
    clearTimeout(timer);
    report({ isSlow: false });
  });
}

async function persist(path, options, read, timeout) {
  for (let pause = 300; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), timeout);
    try {
      const reply = await fetch(`../${path}`, { ...options, signal: stop.signal });
      if (reply.ok) return await read(reply).finally(() => report({ isDown: false }));
      if (reply.status < 500 && reply.status !== 429) {
        // A reply that is not JSON comes from a proxy or a Wi-Fi sign-in page, and may pass.
        throw new Refusal(reply.status, (await reply.json()).error.message);
      }
    } catch (error) {
      if (error instanceof Refusal) {
        report({ isDown: false });
        throw error;
      }
    } finally {
      clearTimeout(timer);
    }
    report({ isDown: true });
    // At random, so that a whole classroom does not come back at once.
    await new Promise((wake) => {
      setTimeout(wake, pause * (0.5 + Math.random()));
      addEventListener("online", wake, { once: true });
    });
  }
}

const json = (path, options) =>
  whileWaiting(persist(`v1/${path}`, { cache: "no-store", ...options }, (reply) => reply.json(), TIMEOUT_MS));
const headers = { "Content-Type": "application/json" };

export const api = {
  get: (path) => json(path, {}),
  post: (path, fields) => json(path, { method: "POST", headers, body: JSON.stringify(fields) }),
  download: (path) => persist(path, {}, (reply) => reply.blob(), 10 * TIMEOUT_MS),
};
