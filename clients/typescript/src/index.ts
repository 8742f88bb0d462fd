import { WugdError } from "./errors.js";
import { Operations } from "./generated/operations.js";
import { type CallOptions, deadline, pause } from "./transport.js";
import type { Body, OperationId, Result, Schemas } from "./types.js";

export { type ErrorCode, WugdError } from "./errors.js";
export type { CallOptions, ClientOptions } from "./transport.js";
export type { Body, OperationId, Query, Result, Schemas } from "./types.js";

export interface WaitOptions extends CallOptions {
  onProgress?: (status: Schemas["JobStatus"]) => void;
}

/** A method for every operation of the service. */
export class Client extends Operations {
  /** Queue a long operation. Retries cannot queue it twice. */
  override submitJob(request: Body<"submit_job">, options?: CallOptions) {
    // randomUUID is missing from pages served without TLS.
    const key = request.idempotency_key ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    return super.submitJob({ ...request, idempotency_key: key }, options);
  }

  /** A job's result, as in `wait<"fit">(job)`, or its error. The job outlives any deadline. */
  async wait<Id extends OperationId>(job: string, options: WaitOptions = {}): Promise<Result<Id>> {
    const signal = deadline(options);
    for (let pauseMs = 50; ; pauseMs = Math.min(1.5 * pauseMs, 2000)) {
      const status = await this.showJob(job, { signal });
      if (status.state === "succeeded") return status.result as Result<Id>;
      if (status.state === "cancelled") throw new WugdError("cancelled", `job ${job} was cancelled`);
      if (status.error) throw new WugdError(status.error.code, status.error.message);
      options.onProgress?.(status);
      await pause(pauseMs, signal);
    }
  }
}
