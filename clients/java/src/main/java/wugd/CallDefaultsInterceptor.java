package wugd;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.time.Duration;
import java.util.UUID;
import wugd.v1.SubmitJobRequest;

/** Gives every call the key, a unary call its deadline, and a job its idempotency key. */
final class CallDefaultsInterceptor implements ClientInterceptor {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private final String key;
  private final Duration timeout;

  CallDefaultsInterceptor(String key, Duration timeout) {
    this.key = key == null ? "" : key.strip();
    this.timeout = timeout;
  }

  @Override
  public <Q, R> ClientCall<Q, R> interceptCall(
      MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
    if (options.getDeadline() == null && method.getType() == MethodDescriptor.MethodType.UNARY) {
      options = options.withDeadlineAfter(timeout);
    }
    return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
      @Override
      public void start(Listener<R> listener, Metadata headers) {
        if (!key.isEmpty()) {
          headers.put(AUTHORIZATION, "Bearer " + key);
        }
        super.start(listener, headers);
      }

      @Override
      @SuppressWarnings("unchecked")
      public void sendMessage(Q request) {
        // Without one, a retry could queue the job twice.
        if (request instanceof SubmitJobRequest job && !job.hasIdempotencyKey()) {
          request = (Q) job.toBuilder().setIdempotencyKey(UUID.randomUUID().toString()).build();
        }
        super.sendMessage(request);
      }
    };
  }
}
