package wugd;

import com.google.gson.Gson;
import com.google.gson.reflect.TypeToken;
import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.Deadline;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import wugd.WugdException.Code;
import wugd.v1.JobRequest;
import wugd.v1.JobServiceGrpc;
import wugd.v1.ShowJobResult;
import wugd.v1.SubmitJobRequest;

/** A connection to the wugd service. Threads may share one. */
public final class Client implements AutoCloseable {
  private static final Duration LONGEST_OUTAGE = Duration.ofMinutes(2);

  private final ManagedChannel channel;
  private final Duration timeout;

  /** With a deadline of two minutes for each call. The key may be null. */
  public Client(String address, ChannelCredentials credentials, String key) {
    this(address, credentials, key, Duration.ofMinutes(2));
  }

  public Client(String address, ChannelCredentials credentials, String key, Duration timeout) {
    this.timeout = timeout;
    channel =
        Grpc.newChannelBuilder(address, credentials)
            .defaultServiceConfig(retries())
            .disableServiceConfigLookUp()
            .maxInboundMessageSize(Integer.MAX_VALUE)
            // By default, a request of over 1 MiB is never repeated.
            .perRpcBufferLimit(Integer.MAX_VALUE)
            .retryBufferSize(Long.MAX_VALUE)
            .intercept(new CallDefaultsInterceptor(key, timeout))
            .build();
  }

  /** For the generated stubs, and so for streams. See {@link WugdException#from}. */
  public Channel channel() {
    return channel;
  }

  /** Any unary call, as {@code call(GrammarServiceGrpc.getFitMethod(), request)}. */
  public <Q, R> R call(MethodDescriptor<Q, R> method, Q request) {
    return call(method, request, timeout);
  }

  public <Q, R> R call(MethodDescriptor<Q, R> method, Q request, Duration timeout) {
    try {
      CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(timeout);
      return ClientCalls.blockingUnaryCall(channel, method, options, request);
    } catch (StatusRuntimeException failure) {
      throw WugdException.from(failure);
    }
  }

  /** Queues a long operation, such as "fit" with a FitRequest, and gives the job's ID. */
  public String submit(String operation, Message request) {
    var job = SubmitJobRequest.newBuilder().setOperation(operation).setRequest(Any.pack(request));
    return call(JobServiceGrpc.getSubmitJobMethod(), job.build()).getJob();
  }

  /** A job's result, or its error. The job goes on if {@code limit} passes. */
  public <R extends Message> R await(String job, Class<R> result, Duration limit)
      throws InterruptedException {
    Deadline deadline = Deadline.after(limit.toMillis(), TimeUnit.MILLISECONDS);
    for (long pause = 50; ; pause = Math.min(pause * 3 / 2, 2000)) {
      ShowJobResult shown = poll(job, deadline);
      switch (shown.getState()) {
        case "succeeded":
          return unpack(shown, result);
        case "failed":
          throw new WugdException(
              Code.named(shown.getError().getCode()), shown.getError().getMessage(), null);
        case "cancelled":
          throw new WugdException(Code.CANCELLED, "job " + job + " was cancelled", null);
        default:
          Thread.sleep(Math.min(pause, millisUntil(deadline)));
      }
    }
  }

  /** Lets the calls in progress finish, and takes no more. */
  @Override
  public void close() {
    channel.shutdown();
  }

  /** The job outlives a restart of the server and, unlike a stream, so does polling. */
  private ShowJobResult poll(String job, Deadline deadline) throws InterruptedException {
    JobRequest request = JobRequest.newBuilder().setJob(job).build();
    Deadline patience = Deadline.after(LONGEST_OUTAGE.toMillis(), TimeUnit.MILLISECONDS);
    while (!deadline.isExpired()) {
      try {
        Duration left = Duration.ofMillis(Math.min(timeout.toMillis(), millisUntil(deadline)));
        return call(JobServiceGrpc.getShowJobMethod(), request, left);
      } catch (WugdException error) {
        boolean mayPass = error.code() == Code.UNAVAILABLE || error.code() == Code.RATE_LIMITED;
        if (!deadline.isExpired() && (!mayPass || patience.isExpired())) {
          throw error;
        }
      }
      Thread.sleep(Math.min(500, millisUntil(deadline)));
    }
    throw new WugdException(Code.DEADLINE_EXCEEDED, "job " + job + " has not ended yet", null);
  }

  private static long millisUntil(Deadline deadline) {
    return 1 + Math.max(0, deadline.timeRemaining(TimeUnit.MILLISECONDS));
  }

  private static <R extends Message> R unpack(ShowJobResult shown, Class<R> result) {
    try {
      return shown.getResult().unpack(result);
    } catch (InvalidProtocolBufferException cause) {
      throw new IllegalArgumentException(
          shown.getOperation() + " does not give a " + result.getSimpleName(), cause);
    }
  }

  private static Map<String, ?> retries() {
    try (var json = Client.class.getResourceAsStream("retries.json")) {
      var reader = new InputStreamReader(json, StandardCharsets.UTF_8);
      return new Gson().fromJson(reader, new TypeToken<Map<String, Object>>() {});
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }
}
