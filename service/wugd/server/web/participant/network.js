// Requests that outlast a bad connection. Each is safe to send again.

const PATIENCE_MS = 20_000;
const LONGEST_PAUSE_MS = 8_000;

/** The service answered, and the answer is no. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** `report` is told whether the connection is down. */
export function connect(report) {
  async function persist(path, options, read, patience) {
    for (let pause = 300; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const stop = new AbortController();
      const timer = setTimeout(() => stop.abort(), patience);
      try {
        const reply = await fetch(`../${path}`, { ...options, signal: stop.signal });
        if (reply.ok) return await read(reply).finally(() => report(false));
        if (reply.status < 500 && reply.status !== 429) {
          // A reply that is not JSON comes from a proxy or a Wi-Fi sign-in page, and may pass.
          throw new Refusal(reply.status, (await reply.json()).error.message);
        }
      } catch (error) {
        if (error instanceof Refusal) {
          report(false);
          throw error;
        }
      } finally {
        clearTimeout(timer);
      }
      report(true);
      // At random, so that a whole classroom does not come back at once.
      await new Promise((wake) => {
        setTimeout(wake, pause * (0.5 + Math.random()));
        addEventListener("online", wake, { once: true });
      });
    }
  }

  const json = (path, options) =>
    persist(`v1/${path}`, { cache: "no-store", ...options }, (reply) => reply.json(), PATIENCE_MS);
  const headers = { "Content-Type": "application/json" };
  return {
    get: (path) => json(path, {}),
    post: (path, fields) => json(path, { method: "POST", headers, body: JSON.stringify(fields) }),
    download: (path) => persist(path, {}, (reply) => reply.blob(), 10 * PATIENCE_MS),
  };
}
