package io.shardline.routing.placement;

import com.google.common.collect.BoundType;
import com.google.common.collect.Range;
import io.shardline.config.RulesException;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.ServerVersion;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column that decides where a row lies. A null literal stands for a value that is not known. */
public final class KeyColumn {
    private static final Pattern TYPE =
            Pattern.compile("(\\w*)(?:\\((\\d{1,5})(?:,(\\d{1,2}))?\\))?(.*)", Pattern.DOTALL);

    /** Values in the rules are read exactly, whatever the servers are. */
    private static final Dialect RULES = new Dialect(CharacterSet.UTF8MB4, Set.of(), new ServerVersion(true, 101100));

    private final String name;
    private final KeyType type;
    private final boolean nullable;

    KeyColumn(String name, KeyType type, boolean nullable) {
        this.name = name;
        this.type = type;
        this.nullable = nullable;
    }

    /**
     * Describes a column, or throws {@link RulesException} if its type cannot be a key.
     *
     * @param columnType as information_schema spells it: {@code bigint(20) unsigned}
     * @param collation for CHAR and VARCHAR; without one, they are placed by their bytes
     */
    public static KeyColumn of(String name, String columnType, @Nullable Collation collation, boolean nullable) {
        Matcher parts = TYPE.matcher(columnType);
        String base = parts.matches() ? parts.group(1) : columnType;
        boolean unsigned = parts.group(4).contains("unsigned");
        KeyType type = switch (base) {
            case "tinyint" -> NumberType.integer(8, unsigned);
            case "smallint" -> NumberType.integer(16, unsigned);
            case "mediumint" -> NumberType.integer(24, unsigned);
            case "int" -> NumberType.integer(32, unsigned);
            case "bigint" -> NumberType.integer(64, unsigned);
            case "decimal" -> NumberType.decimal(argument(parts, 2, 10), argument(parts, 3, 0), unsigned);
            case "char", "varchar" -> new StringType(argument(parts, 2, 1), collation);
            case "binary", "varbinary" -> new StringType(argument(parts, 2, 1), null);
            case "date" -> new TemporalType(TemporalType.DAY);
            case "datetime" -> TemporalType.dateTime(argument(parts, 2, 0));
            default -> throw new RulesException("key column '" + name + "' is " + base + ", " + fault(base));
        };
        return new KeyColumn(name, type, nullable);
    }

    /** Describes a TIMESTAMP column, which can only split a table by its date in this zone. */
    public static KeyColumn timestamp(String name, String columnType, ZoneId zone, boolean nullable) {
        KeyColumn wall = of(name, columnType.replace("timestamp", "datetime"), null, nullable);
        return new KeyColumn(name, new TimestampType((TemporalType) wall.type, zone), nullable);
    }

    private static int argument(Matcher parts, int group, int otherwise) {
        return parts.group(group) == null ? otherwise : Integer.parseInt(parts.group(group));
    }

    private static String fault(String type) {
        return switch (type) {
            case "timestamp" -> "whose values depend on each session's time zone; use DATETIME";
            case "float", "double" -> "whose values are not exact; use DECIMAL";
            default ->
                "which cannot be placed; use an integer type, DECIMAL, CHAR, VARCHAR, BINARY, VARBINARY, DATE or"
                        + " DATETIME";
        };
    }

    public String name() {
        return name;
    }

    KeyType type() {
        return type;
    }

    public boolean holdsStrings() {
        return type instanceof StringType;
    }

    /** Whether equal values of the two columns have equal keys, and a literal means the same to both. */
    public boolean comparesLike(KeyColumn other) {
        return type.family().equals(other.type.family());
    }

    /** The key of every row that equals the literal; null when in doubt. */
    public @Nullable Key compared(Literal literal, Dialect dialect) {
        KeyType.Nearest nearest = type.compared(literal, dialect);
        return nearest != null && nearest.isExact() ? nearest.floor() : null;
    }

    /** The key of the value that the server stores for the literal; null when in doubt. */
    public @Nullable Key stored(Literal literal, Dialect dialect) {
        if (literal instanceof Literal.Null) {
            // A server may store the present time for it.
            boolean doubtful = type instanceof TimestampType;
            return nullable ? Key.Null.KEY : doubtful ? null : type.implicitDefault();
        }
        return type.stored(literal, dialect);
    }

    /** For {@code =} and {@code <=>}, and with {@link Literal#NULL} for {@code IS NULL}. */
    public KeySet equalTo(@Nullable Literal literal, Dialect dialect) {
        if (literal instanceof Literal.Null) {
            return KeySet.of(Key.Null.KEY);
        }
        KeyType.Nearest nearest = literal == null ? null : type.compared(literal, dialect);
        return nearest == null ? KeySet.ANY : new KeySet(Range.closed(nearest.floor(), nearest.ceiling()));
    }

    public KeySet above(@Nullable Literal literal, boolean inclusive, Dialect dialect) {
        KeyType.Nearest nearest = bound(literal, dialect);
        return nearest == null ? KeySet.ANY : new KeySet(Range.downTo(nearest.floor(), boundType(nearest, inclusive)));
    }

    public KeySet below(@Nullable Literal literal, boolean inclusive, Dialect dialect) {
        KeyType.Nearest nearest = bound(literal, dialect);
        return nearest == null ? KeySet.ANY : new KeySet(Range.upTo(nearest.ceiling(), boundType(nearest, inclusive)));
    }

    /** BETWEEN picks one type for both comparisons, so each bound can change what the other means. */
    public KeySet between(@Nullable Literal low, @Nullable Literal high, Dialect dialect) {
        KeySet from = above(low, true, dialect);
        KeySet to = below(high, true, dialect);
        boolean alike = low != null && high != null && low.getClass() == high.getClass();
        return alike && !from.isAny() && !to.isAny() ? from.and(to) : KeySet.ANY;
    }

    private KeyType.@Nullable Nearest bound(@Nullable Literal literal, Dialect dialect) {
        boolean unordered = type instanceof StringType string && !string.keepsOrder();
        return literal == null || unordered ? null : type.compared(literal, dialect);
    }

    private BoundType boundType(KeyType.Nearest nearest, boolean inclusive) {
        // Binary strings that differ only in trailing zeros share a key.
        return inclusive || !nearest.isExact() || type instanceof StringType ? BoundType.CLOSED : BoundType.OPEN;
    }

    /** The key of a bound, a listed value or a hot key. */
    Key ruleValue(String value) {
        Key key = compared(Literal.text(value), RULES);
        if (key == null) {
            throw new RulesException("'" + value + "' in its layout is not a value of key column '" + name + "'");
        }
        return key;
    }

    /** Whether it stores this value as it is. */
    boolean holds(String value) {
        Key key = compared(Literal.text(value), RULES);
        return key != null && key.equals(stored(Literal.text(value), RULES));
    }

    /** Every key of the set; null if they are too many to list. */
    @Nullable
    List<Key> list(KeySet values) {
        return values.list(type.holdsIntegers());
    }
}
