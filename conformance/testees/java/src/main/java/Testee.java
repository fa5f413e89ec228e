import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import com.google.protobuf.util.JsonFormat;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** The testee for the Java binding. */
public final class Testee {
  record Reply(String status, byte[] body) {
    Reply(String status, String body) {
      this(status, body.getBytes(UTF_8));
    }
  }

  private static final JsonFormat.Printer JSON = JsonFormat.printer().omittingInsignificantWhitespace();
  private static final Builders BUILDERS = new Builders();

  static Message.Builder newBuilder(String fullName) throws ReflectiveOperationException {
    return (Message.Builder) Class.forName(fullName).getMethod("newBuilder").invoke(null);
  }

  private static List<Message> read(Message.Builder builder, String format, byte[] body) throws IOException {
    switch (format) {
      case "binary" -> builder.mergeFrom(body);
      case "json" -> JsonFormat.parser().merge(new String(body, UTF_8), builder);
      case "text" -> TextFormat.merge(new String(body, UTF_8), builder);
      case "delimited" -> {
        var stream = new ByteArrayInputStream(body);
        var messages = new ArrayList<Message>();
        while (builder.clear().mergeDelimitedFrom(stream)) {
          messages.add(builder.build());
        }
        return messages;
      }
      default -> throw new IllegalArgumentException(format);
    }
    return List.of(builder.build());
  }

  private static void write(Message message, String format, OutputStream output) throws IOException {
    switch (format) {
      case "binary" -> message.writeTo(output);
      case "delimited" -> message.writeDelimitedTo(output);
      case "json", "fields" -> output.write((JSON.print(message) + "\n").getBytes(UTF_8));
      case "text" -> output.write(TextFormat.printer().printToString(message).getBytes(UTF_8));
      default -> throw new IllegalArgumentException(format);
    }
  }

  private static Reply convert(String fullName, String source, String target, byte[] body) throws Exception {
    List<Message> messages;
    try {
      messages = read(newBuilder(fullName), source, body);
    } catch (IOException error) {
      return new Reply("refused", error.toString());
    }
    var output = new ByteArrayOutputStream();
    for (Message message : messages) {
      write(message, target, output);
    }
    return new Reply("ok", output.toByteArray());
  }

  private static Reply answer(List<String> words, byte[] body) throws Exception {
    return switch (words.getFirst()) {
      case "features" -> new Reply("ok", "binary fields delimited json text builders");
      case "convert" -> convert(words.get(1), words.get(2), words.get(3), body);
      case "start" -> BUILDERS.start(words.get(1));
      case "call" -> BUILDERS.call(Integer.parseInt(words.get(1)), words.get(2), words.subList(3, words.size()));
      default -> throw new IllegalArgumentException("unknown request: " + words);
    };
  }

  static void main() throws Exception {
    for (byte[] prefix; (prefix = System.in.readNBytes(4)).length > 0; ) {
      int length = ByteBuffer.wrap(prefix).order(ByteOrder.LITTLE_ENDIAN).getInt();
      ByteString frame = ByteString.copyFrom(System.in.readNBytes(length));
      int end = 0;
      while (frame.byteAt(end) != '\n') {
        end++;
      }
      String line = frame.substring(0, end).toStringUtf8();
      Reply reply = answer(List.of(line.split(" ")), frame.substring(end + 1).toByteArray());

      byte[] status = (reply.status() + "\n").getBytes(UTF_8);
      int size = status.length + reply.body().length;
      ByteBuffer output = ByteBuffer.allocate(4 + size).order(ByteOrder.LITTLE_ENDIAN);
      System.out.write(output.putInt(size).put(status).put(reply.body()).array());
      System.out.flush();
    }
  }
}
