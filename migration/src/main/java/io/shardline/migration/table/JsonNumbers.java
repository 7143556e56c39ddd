package io.shardline.migration.table;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.shardline.routing.lex.SqlText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's JSON keeps a DECIMAL as it is, but reads every fraction in text as a DOUBLE, and not always as the nearest. So
 * the numbers that would change on the way are put in again as SQL literals.
 */
final class JsonNumbers {
    private static final int SAFE_DIGITS = 15;
    private static final int DOUBLE_DIGITS = 17;
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonNumbers() {}

    /** @param expression gives {@code text}, which is what the server printed */
    static String restored(String expression, byte[] text) {
        StringBuilder replacements = new StringBuilder();
        for (Scalar number : scalars(text, (token, value) -> token.isNumeric() && literal(value) != null)) {
            replacements.append(',').append(number.path()).append(',').append(literal(number.text()));
        }
        return replacements.isEmpty() ? expression : "JSON_REPLACE(" + expression + replacements + ")";
    }

    /** @param path as an SQL literal */
    record Scalar(String path, String text) {}

    static List<Scalar> scalars(byte[] document, BiPredicate<JsonToken, String> wanted) {
        List<Scalar> found = new ArrayList<>();
        try (JsonParser parser = JSON.createParser(document)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isScalarValue() && wanted.test(token, parser.getText())) {
                    found.add(new Scalar(SqlText.hexString(path(parser.getParsingContext())), parser.getText()));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found;
    }

    /** Whether this fraction is written as a DOUBLE, though it may have been a DECIMAL. */
    static boolean passesForDouble(String number) {
        return !number.equals(literal(number));
    }

    /** Null for a number that comes back as it is. */
    private static @Nullable String literal(String number) {
        if (number.contains("e")) {
            return number;
        }
        BigDecimal value = new BigDecimal(number);
        if (value.scale() == 0) {
            return value.toBigInteger().bitLength() < Long.SIZE ? null : number;
        }
        boolean printedLikeDouble = (value.scale() == 1 || !number.endsWith("0"))
                && Math.abs(value.precision() - value.scale()) < SAFE_DIGITS
                && value.precision() <= DOUBLE_DIGITS
                && new BigDecimal(value.doubleValue())
                                .round(new MathContext(value.precision()))
                                .compareTo(value)
                        == 0;
        if (!printedLikeDouble) {
            return number;
        }
        if (value.precision() <= SAFE_DIGITS && value.scale() <= SAFE_DIGITS) {
            return null;
        }
        BigDecimal shorter = value.round(new MathContext(Math.max(1, value.precision() - 1)));
        return value.precision() > SAFE_DIGITS && shorter.doubleValue() == value.doubleValue() ? number : number + "e0";
    }

    private static String path(JsonStreamContext place) {
        if (place.inRoot()) {
            return "$";
        }
        return path(place.getParent())
                + (place.inArray()
                        ? "[" + place.getCurrentIndex() + "]"
                        : ".\"" + new String(JsonStringEncoder.getInstance().quoteAsString(place.getCurrentName()))
                                + "\"");
    }
}
