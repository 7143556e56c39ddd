package io.shardline.migration.verify;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Gives one spelling to the JSON documents that MySQL stores alike. */
final class Json {
    private static final ObjectMapper MAPPER =
            new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private Json() {}

    /** What is not JSON stays as it is. */
    static byte[] canonical(byte[] text) {
        StringBuilder spelled = new StringBuilder();
        try {
            spell(MAPPER.readTree(text), spelled);
        } catch (IOException e) {
            return text;
        }
        return spelled.toString().getBytes(StandardCharsets.UTF_8);
    }

    private static void spell(JsonNode node, StringBuilder out) {
        if (node.isObject()) {
            out.append('{');
            node.properties().stream().sorted(Map.Entry.comparingByKey()).forEach(member -> {
                out.append(TextNode.valueOf(member.getKey())).append(':');
                spell(member.getValue(), out);
            });
            out.append('}');
        } else if (node.isArray()) {
            out.append('[');
            node.forEach(element -> spell(element, out));
            out.append(']');
        } else if (node.isNumber() && Double.isFinite(node.doubleValue())) {
            // MySQL keeps integers of up to 64 bits, and makes a double of every other number.
            boolean kept = node.isIntegralNumber() && node.bigIntegerValue().bitLength() <= Long.SIZE;
            out.append((kept ? node.decimalValue() : BigDecimal.valueOf(node.doubleValue())).stripTrailingZeros());
        } else {
            out.append(node);
        }
        out.append(',');
    }
}
