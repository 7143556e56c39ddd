package io.shardline.routing.stage;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The members of an ENUM or SET, which the catalog shows with question marks in place of emoji. */
final class Members {
    private static final Pattern MEMBER = Pattern.compile("x?'(?:[^']++|'')*+'");

    private Members() {}

    /** An empty label is also what an ENUM's invalid value, and an empty SET, look like. */
    static boolean includeEmpty(String sqlType) {
        return MEMBER.matcher(sqlType)
                .results()
                .anyMatch(member -> member.group().equals("''"));
    }

    /** Whether a label alone may not tell which member it is. */
    static boolean needNumbers(String sqlType) {
        return sqlType.contains("?") || includeEmpty(sqlType);
    }

    static boolean mayBeMisspelled(ValueType type) {
        return type.form() == Form.NUMBERED_LABEL && type.sqlType().contains("?");
    }

    /** The type with each member that occurs spelled as the rows spell it. No query can tell how the others are. */
    static String spelledAs(ValueType type, Iterable<List<byte @Nullable []>> rows, int column) {
        boolean set = type.sqlType().startsWith("set");
        List<String> members = new ArrayList<>(
                MEMBER.matcher(type.sqlType()).results().map(MatchResult::group).toList());
        Set<String> seen = new HashSet<>();
        for (List<byte @Nullable []> row : rows) {
            byte[] value = row.get(column);
            if (value == null || !seen.add(Literals.number(value))) {
                continue;
            }
            BigInteger number = new BigInteger(Literals.number(value));
            String label = new String(Literals.label(value), StandardCharsets.ISO_8859_1);
            if (set) {
                for (String part : label.split(",", -1)) {
                    spell(members, number.getLowestSetBit(), part);
                    number = number.and(number.subtract(BigInteger.ONE));
                }
            } else {
                spell(members, number.intValue() - 1, label);
            }
        }
        return (set ? "set(" : "enum(") + String.join(",", members) + ")";
    }

    private static void spell(List<String> members, int index, String bytes) {
        if (index >= 0 && index < members.size() && members.get(index).contains("?")) {
            members.set(index, "x'" + HexFormat.of().formatHex(bytes.getBytes(StandardCharsets.ISO_8859_1)) + "'");
        }
    }
}
