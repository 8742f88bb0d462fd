export type ErrorCode =
  | "invalid_input"
  | "too_large"
  | "not_found"
  | "unauthenticated"
  | "forbidden"
  | "rate_limited"
  | "unavailable"
  | "timed_out"
  | "cancelled"
  | "deadline_exceeded"
  | "internal"
  // A newer server may have more.
  | (string & {});

/** Its message names the place and the cause. */
export class WugdError extends Error {
  override name = "WugdError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const FROM_PROXY: Record<number, ErrorCode> = {
  413: "too_large",
  429: "rate_limited",
  502: "unavailable",
  503: "unavailable",
  504: "unavailable",
};

export async function refusal(reply: Response): Promise<WugdError> {
  const fault = (await reply.json().catch(() => null))?.error;
  if (fault?.code) return new WugdError(fault.code, fault.message);
  const code = FROM_PROXY[reply.status] ?? "internal";
  return new WugdError(code, `${new URL(reply.url).host} answered ${reply.status}`);
}
