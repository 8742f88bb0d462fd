import { refusal, WugdError } from "./errors.js";

export interface ClientOptions {
  /** Never put one in a page: participants and public models need none. */
  key?: string;
  /** Each call's deadline, retries included. By default two minutes. */
  timeoutMs?: number;
}

export interface CallOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
}

interface Route {
  method: string;
  path: string;
  repeatable: boolean;
}

const ATTEMPTS = 4;
// A timer that is set for longer goes off at once.
const LONGEST_MS = 2 ** 31 - 1;

/** The key, deadlines and retries. */
export class Transport {
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #timeoutMs: number;

  constructor(url: string, { key, timeoutMs = 120_000 }: ClientOptions = {}) {
    this.#url = new URL(url).href.replace(/\/$/, "");
    this.#headers = key ? { authorization: `Bearer ${key.trim()}` } : {};
    this.#timeoutMs = timeoutMs;
  }

  protected async send<T>(route: Route, fields: object = {}, options: CallOptions = {}): Promise<T> {
    const request = this.#request(route, fields);
    const repeatable = route.repeatable || Boolean(Reflect.get(fields, "idempotency_key"));
    const limits = { ...options, timeoutMs: options.timeoutMs ?? this.#timeoutMs };
    return within(limits, (signal) => this.#persist(request, repeatable, signal));
  }

  async #persist(request: Request, repeatable: boolean, signal: AbortSignal) {
    for (let attempt = 1; ; attempt++) {
      let failure: WugdError;
      let pauseMs = (1 + Math.random()) * 50 * 2 ** attempt;
      try {
        const reply = await fetch(request.clone(), { signal });
        if (reply.ok) {
          const isJson = reply.headers.get("content-type")?.includes("json");
          return await (isJson ? reply.json() : reply.text());
        }
        failure = await refusal(reply);
        pauseMs += 1000 * (Number(reply.headers.get("retry-after")) || 0);
      } catch (cause) {
        // fetch does not tell whether the request had been sent.
        failure = new WugdError("unavailable", `no answer from ${this.#url}`, { cause });
      }
      if (signal.aborted) throw stopped(signal);
      const mayRepeat =
        failure.code === "rate_limited" || (repeatable && failure.code === "unavailable");
      if (!mayRepeat || attempt === ATTEMPTS) throw failure;
      await pause(pauseMs, signal);
    }
  }

  #request({ method, path }: Route, fields: object): Request {
    if (method === "GET" || method === "DELETE") {
      const pairs = Object.entries(fields).flatMap(([name, value]) =>
        [value ?? []].flat().map((item) => [name, String(item)]),
      );
      const url = `${this.#url}${path}?${new URLSearchParams(pairs)}`;
      return new Request(url, { method, headers: this.#headers, redirect: "manual" });
    }
    const headers = { ...this.#headers, "content-type": "application/json" };
    const body = JSON.stringify(fields, finite);
    return new Request(this.#url + path, { method, headers, body, redirect: "manual" });
  }
}

/** JSON would turn NaN into null, which the service takes for a field left out. */
function finite(name: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new WugdError("invalid_input", `${name}: should be a finite number, not ${value}`);
  }
  return value;
}

/** One that is empty, a dot or two, or has a slash would reach another operation. */
export function segment(part: string | number): string {
  if (/^\.{0,2}$|\//.test(String(part))) {
    throw new WugdError("invalid_input", `'${part}' is not a name or an ID`);
  }
  return encodeURIComponent(part);
}

/** Not by `AbortSignal.timeout`: inside `any`, Node 20 collects it as garbage, and it never fires. */
export async function within<T>(
  { timeoutMs = Infinity, signal }: CallOptions,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const late = new AbortController();
  const expire = () => late.abort(new DOMException("the deadline passed", "TimeoutError"));
  const timer = setTimeout(expire, Math.min(timeoutMs, LONGEST_MS));
  try {
    return await work(signal ? AbortSignal.any([late.signal, signal]) : late.signal);
  } finally {
    clearTimeout(timer);
  }
}

function stopped({ reason: cause }: AbortSignal): WugdError {
  return cause?.name === "TimeoutError"
    ? new WugdError("deadline_exceeded", "no answer in time", { cause })
    : new WugdError("cancelled", "the call was cancelled", { cause });
}

export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const end = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      if (signal.aborted) reject(stopped(signal));
      else resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", end);
  });
}
