import { WugdError } from "./errors.js";
import { Operations } from "./generated/operations.js";
import { type CallOptions, pause, within } from "./transport.js";
import type { Body, OperationId, Result, Schemas } from "./types.js";

export { type ErrorCode, WugdError } from "./errors.js";
export type { CallOptions, ClientOptions } from "./transport.js";
export type { Body, OperationId, Query, Result, Schemas } from "./types.js";

export interface WaitOptions extends CallOptions {
  onProgress?: (status: Schemas["JobStatus"]) => void;
}

const OUTAGE_MS = 120_000;

/** A method for every operation of the service. */
export class Client extends Operations {
  /** Queue a long operation. Retries cannot queue it twice. */
  override submitJob(request: Body<"submit_job">, options?: CallOptions) {
    // randomUUID is missing from pages served without TLS.
    const key = request.idempotency_key ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    return super.submitJob({ ...request, idempotency_key: key }, options);
  }

  /** A job's result, as in `wait<"fit">(job)`, or its error. The job outlives any deadline. */
  wait<Id extends OperationId>(job: string, options: WaitOptions = {}): Promise<Result<Id>> {
    return within(options, async (signal) => {
      for (let pauseMs = 50; ; pauseMs = Math.min(1.5 * pauseMs, 2000)) {
        const status = await this.#poll(job, signal);
        if (status.state === "succeeded") return status.result as Result<Id>;
        if (status.state === "cancelled") throw new WugdError("cancelled", `job ${job} was cancelled`);
        if (status.error) throw new WugdError(status.error.code, status.error.message);
        options.onProgress?.(status);
        await pause(pauseMs, signal);
      }
    });
  }

  /** The job outlives a restart of the server, and so does waiting for it. */
  async #poll(job: string, signal: AbortSignal) {
    for (const start = performance.now(); ; await pause(500, signal)) {
      try {
        return await this.showJob(job, { signal });
      } catch (error) {
        const mayPass = ["unavailable", "rate_limited"].includes((error as WugdError).code);
        if (!mayPass || performance.now() - start > OUTAGE_MS) throw error;
      }
    }
  }
}
