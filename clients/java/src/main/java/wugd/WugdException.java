package wugd;

import io.grpc.Metadata;
import io.grpc.Status;
import java.util.Arrays;
import java.util.Objects;

/** The failure of a call or a job. Its message names the place and the cause. */
public final class WugdException extends RuntimeException {
  /** The kinds of failure, the same in every client. */
  public enum Code {
    INVALID_INPUT,
    TOO_LARGE,
    NOT_FOUND,
    UNAUTHENTICATED,
    FORBIDDEN,
    RATE_LIMITED,
    UNAVAILABLE,
    TIMED_OUT,
    CANCELLED,
    DEADLINE_EXCEEDED,
    INTERNAL;

    static Code named(String name) {
      return Arrays.stream(values())
          .filter(code -> code.name().equalsIgnoreCase(name))
          .findAny()
          .orElse(INTERNAL);
    }
  }

  private static final long serialVersionUID = 1;
  private static final Metadata.Key<String> CODE =
      Metadata.Key.of("wugd-code", Metadata.ASCII_STRING_MARSHALLER);

  private final Code code;

  WugdException(Code code, String message, Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  public Code code() {
    return code;
  }

  /** What a generated stub threw, or passed to a stream's {@code onError}, with wugd's code. */
  public static WugdException from(Throwable thrown) {
    Status status = Status.fromThrowable(thrown);
    Metadata trailers = Status.trailersFromThrowable(thrown);
    String own = trailers == null ? null : trailers.get(CODE);
    Code code = own == null ? fromStatus(status) : Code.named(own);
    String message = Objects.requireNonNullElse(status.getDescription(), status.getCode().name());
    // By itself, a refused connection or a bad certificate is only an "io exception".
    if (status.getCause() != null) {
      message += ": " + status.getCause().getMessage();
    }
    return new WugdException(code, message, thrown);
  }

  /** For failures that come from gRPC or a proxy, and so carry no code of wugd's. */
  private static Code fromStatus(Status status) {
    return switch (status.getCode()) {
      case RESOURCE_EXHAUSTED -> Code.TOO_LARGE;
      case UNIMPLEMENTED -> Code.NOT_FOUND;
      default -> Code.named(status.getCode().name());
    };
  }
}
