import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.grpc.InsecureChannelCredentials;
import io.grpc.StatusException;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import wugd.Client;
import wugd.WugdException;
import wugd.v1.*;

/** Takes the steps in a file, and prints a line of JSON for each. */
public class Scenario {
  static class Step {
    String address, key, as, operation, ca;
    JsonObject request;
    double timeout;
  }

  static Message take(Step step) throws Exception {
    var timeout = Duration.ofMillis(Math.round(1000 * step.timeout));
    var credentials =
        step.ca == null
            ? InsecureChannelCredentials.create()
            : TlsChannelCredentials.newBuilder().trustManager(new File(step.ca)).build();
    try (var client = new Client(step.address, credentials, step.key, timeout)) {
      if (step.operation.equals("fit")) {
        var request = FitRequest.newBuilder();
        JsonFormat.parser().merge(step.request.toString(), request);
        return step.as.equals("job")
            ? client.await(client.submit("fit", request.build()), FitResult.class, timeout)
            : client.call(GrammarServiceGrpc.getFitMethod(), request.build());
      }
      var request = PredictRequest.newBuilder();
      JsonFormat.parser().merge(step.request.toString(), request);
      return step.as.equals("stream")
          ? stream(client, request.build())
          : client.call(GrammarServiceGrpc.getPredictMethod(), request.build());
    }
  }

  static Message stream(Client client, PredictRequest request) throws InterruptedException {
    var stream = GrammarServiceGrpc.newBlockingV2Stub(client.channel()).predictStream();
    var all = PredictResult.newBuilder();
    try {
      for (String input : request.getInputsList()) {
        stream.write(request.toBuilder().clearInputs().addInputs(input).build());
        all.mergeFrom(stream.read());
      }
    } catch (StatusException failure) {
      throw WugdException.from(failure);
    }
    stream.halfClose();
    return all.build();
  }

  public static void main(String[] arguments) throws Exception {
    var gson = new Gson();
    var printer = JsonFormat.printer().preservingProtoFieldNames().omittingInsignificantWhitespace();
    for (Step step : gson.fromJson(Files.readString(Path.of(arguments[0])), Step[].class)) {
      try {
        System.out.println(printer.print(take(step)));
      } catch (WugdException error) {
        String code = error.code().name().toLowerCase(Locale.ROOT);
        System.out.println(gson.toJson(Map.of("error", code, "message", error.getMessage())));
      }
    }
  }
}
