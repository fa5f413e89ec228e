import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.MessageOrBuilder;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Makes the runner's calls on the generated Builders, by reflection. */
final class Builders {
  private static final HexFormat HEX = HexFormat.of();
  private static final Pattern WORD_START = Pattern.compile("_(.)");
  private final List<MessageOrBuilder> held = new ArrayList<>();

  Testee.Reply start(String fullName) throws Exception {
    held.clear();
    return hold(Testee.newBuilder(fullName));
  }

  Testee.Reply call(int number, String snakeName, List<String> words) throws Exception {
    MessageOrBuilder receiver = held.get(number);
    if (snakeName.equals("show")) {
      Message message = receiver instanceof Message.Builder builder ? builder.build() : (Message) receiver;
      String type = message.getDescriptorForType().getFullName();
      return new Testee.Reply("ok", "message:" + type + "=" + HEX.formatHex(message.toByteArray()));
    }
    String name = WORD_START.matcher(snakeName).replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
    Object[] arguments = arguments(receiver, words).toArray();
    Object result;
    try {
      result = overload(receiver, name, arguments).invoke(receiver, arguments);
    } catch (InvocationTargetException thrown) {
      return new Testee.Reply("refused " + refusal(thrown), thrown.getCause().toString());
    }
    if (result == receiver) {
      return new Testee.Reply("ok", "self");
    }
    if (result instanceof MessageOrBuilder object) {
      return hold(object);
    }
    return new Testee.Reply("ok", (result instanceof Boolean ? "bool:" : "int:") + result);
  }

  private Testee.Reply hold(MessageOrBuilder object) {
    held.add(object);
    return new Testee.Reply("ok", "object:" + (held.size() - 1));
  }

  private static String refusal(InvocationTargetException thrown) throws InvocationTargetException {
    return switch (thrown.getCause()) {
      case InvalidProtocolBufferException _ -> "bytes";
      case IndexOutOfBoundsException _ -> "index";
      case NullPointerException _ -> "null";
      case IllegalArgumentException _ -> "value";
      default -> throw thrown;
    };
  }

  /** Reflection lists methods in no fixed order, and a null fits more than one. */
  private static Method overload(Object receiver, String name, Object[] arguments) {
    return Arrays.stream(receiver.getClass().getMethods())
        .filter(method -> method.getName().equals(name) && takes(method, arguments))
        .min(Comparator.comparing(Method::isBridge).thenComparing(Method::toString))
        .orElseThrow(() -> new IllegalArgumentException("no " + name + " takes " + Arrays.toString(arguments)));
  }

  private static boolean takes(Method method, Object[] arguments) {
    MethodType boxed = MethodType.methodType(void.class, method.getParameterTypes()).wrap();
    return boxed.parameterCount() == arguments.length
        && IntStream.range(0, arguments.length)
            .allMatch(i -> arguments[i] == null || boxed.parameterType(i).isInstance(arguments[i]));
  }

  private List<Object> arguments(MessageOrBuilder receiver, List<String> words) throws Exception {
    var values = new ArrayList<Object>();
    for (String word : words) {
      values.add(word.equals("null") ? null : argument(receiver, word.split(":", 2)[0], word.split(":", 2)[1]));
    }
    return values;
  }

  private Object argument(MessageOrBuilder receiver, String kind, String text) throws Exception {
    return switch (kind) {
      // Java holds an unsigned value in the signed type of the same width.
      case "int" -> new BigInteger(text).intValue();
      case "long" -> new BigInteger(text).longValue();
      case "float" -> Float.valueOf(text);
      case "double" -> Double.valueOf(text);
      case "bool" -> Boolean.valueOf(text);
      case "string" -> new String(HEX.parseHex(text), UTF_8);
      case "bytes" -> ByteString.copyFrom(HEX.parseHex(text));
      case "field" -> receiver.getDescriptorForType().findFieldByName(text);
      case "object" -> held.get(Integer.parseInt(text));
      case "message" -> {
        String[] parts = text.split("=", 2);
        yield Testee.newBuilder(parts[0]).mergeFrom(HEX.parseHex(parts[1])).build();
      }
      case "list" -> arguments(receiver, List.of(text.split(",")));
      case "map" -> {
        List<Object> parts = arguments(receiver, List.of(text.split(",")));
        var entries = new LinkedHashMap<Object, Object>();
        for (int i = 0; i < parts.size(); i += 2) {
          entries.put(parts.get(i), parts.get(i + 1));
        }
        yield entries;
      }
      default -> throw new IllegalArgumentException("unknown kind of argument: " + kind);
    };
  }
}
