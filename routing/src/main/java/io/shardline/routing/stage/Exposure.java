package io.shardline.routing.stage;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Shows the columns of an evaluation's tables with the coercibility that their expressions had. A derived table keeps
 * it, while the collation of a real table's column is always implicit.
 */
final class Exposure {
    private static final int MAX_LITERALS = 256;

    private final Dialect dialect;
    private final Set<String> implicit = new HashSet<>();
    /** The collations of columns that should yield to any other, and do not. */
    private final Set<String> unyielding = new HashSet<>();

    private boolean perhapsJson;

    Exposure(Dialect dialect) {
        this.dialect = dialect;
    }

    /** The temporary table, or a derived table over it. */
    String of(StagedTable table, String temporary) {
        List<String> items = new ArrayList<>();
        boolean plain = true;
        for (int i = 0; i < table.columns().size(); i++) {
            String name = SqlText.quoteName(table.columns().get(i).name());
            String item = item(table, i, name);
            plain &= item.equals(name);
            items.add(item + " AS " + name);
        }
        // With a LIMIT it is materialised, as the subquery that gave the rows would have been.
        return plain
                ? temporary
                : "(SELECT " + String.join(", ", items) + " FROM " + temporary + " AS derived LIMIT " + Long.MAX_VALUE
                        + ")";
    }

    private String item(StagedTable table, int column, String name) {
        ValueType type = table.columns().get(column).type();
        perhapsJson |= type.document() == ValueType.Document.PERHAPS;
        String collation = type.collation();
        if (collation == null) {
            return type.coercibility() == ValueType.Coercibility.IGNORABLE ? "NULL" : name;
        }
        if (type.coercibility() == ValueType.Coercibility.EXPLICIT) {
            return name + " COLLATE " + collation;
        }
        if (type.coercibility() == ValueType.Coercibility.IMPLICIT) {
            implicit.add(collation);
            return name;
        }
        String literals = asLiterals(table, column, name);
        if (literals == null) {
            unyielding.add(collation);
        }
        return literals == null ? name : literals;
    }

    /** Only literals are coercible, so the column picks one of them. Null if there are too many. */
    private @Nullable String asLiterals(StagedTable table, int column, String name) {
        CharacterSet client = dialect.charset();
        boolean sameCharset = table.columns().get(column).type().charset().equals(client.sqlName());
        Set<String> values = new TreeSet<>();
        for (List<byte @Nullable []> row : table.rows()) {
            byte[] value = row.get(column);
            if (value != null && values.add(HexFormat.of().formatHex(value)) && values.size() > MAX_LITERALS) {
                return null;
            }
        }
        StringJoiner choice = new StringJoiner(" ", "CASE CAST(" + name + " AS BINARY) ", " END");
        choice.setEmptyValue("IF(" + name + " IS NULL, NULL, ' ')");
        for (String hex : values) {
            byte[] value = HexFormat.of().parseHex(hex);
            String text = new String(value, sameCharset ? client.java() : StandardCharsets.US_ASCII);
            if (text.indexOf('\uFFFD') >= 0 || text.indexOf(0) >= 0) {
                return null;
            }
            // Under EMPTY_STRING_IS_NULL no literal is empty.
            choice.add("WHEN x'" + hex + "' THEN "
                    + (text.isEmpty() ? "LEFT(' ', 0)" : SqlText.quoteString(text, dialect)));
        }
        return choice.toString();
    }

    /** Refuses a query whose answer could depend on what is not known of a column, or could not be shown. */
    void requireExactFor(byte[] sql) {
        if (perhapsJson && Provenance.tellsJsonFromText(Lexer.lex(sql, 0, dialect))) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                    "whether a subquery's text is JSON cannot be told from its result; wrap it in JSON_COMPACT() if it is");
        }
        // Between two implicit collations of one character set a server gives an error, unless one is binary.
        for (String weak : unyielding) {
            for (String other : implicit) {
                boolean prevails =
                        weak.endsWith("_bin") || !Collations.charsetOf(weak).equals(Collations.charsetOf(other));
                if (prevails && !weak.equals(other)) {
                    throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                            "a subquery's computed text may be compared with a column in " + other
                                    + "; give it a COLLATE clause");
                }
            }
        }
    }
}
