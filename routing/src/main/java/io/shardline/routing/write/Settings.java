package io.shardline.routing.write;

import com.google.common.base.CharMatcher;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.analysis.WrittenTables;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.transfer.Passage;
import io.shardline.routing.transfer.Transfer;
import io.shardline.routing.transfer.WriteReads;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts one table's assignments into those that its shard evaluates, from left to right, and those that are fetched
 * with the row. A fetched value sees the row as it was. So with one table, where it must see earlier assignments, it
 * gets their values in place of their columns. With several, a server mostly gives every value the old row.
 */
final class Settings {
    private static final Map<String, Integer> INTEGER_BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);
    private static final Set<String> BEFORE_OTHER_NAMES = Functions.words(". AS JOIN");

    private final WrittenTables names;
    private final WrittenTables.Written table;
    private final Tokens tokens;
    private final boolean assignsVariables;
    private final boolean seesOldRow;

    /** The value that each column has been given so far; none where no SELECT can compute it. */
    private final Map<ColumnSchema, Optional<Passage>> assigned = new HashMap<>();

    /** The table before this one whose row a server has already changed when it computes these values. */
    private final @Nullable Settings leader;

    private final List<Setting> settings;

    Settings(WrittenTables names, WrittenTables.Written table, Tokens tokens) {
        this.names = names;
        this.table = table;
        this.tokens = tokens;
        // MariaDB runs an UPDATE whose subquery reads its table as one of several tables. Of those, a server changes
        // only the first as it goes, and only if it finds that by a unique key and does not read it again.
        this.seesOldRow = tokens.dialect().has(SqlMode.SIMULTANEOUS_ASSIGNMENT)
                || names.isReadBySubquery(table.table())
                || (names.joins() && (names.isAlsoRead(table.table()) || !names.leads(table)));
        this.assignsVariables = !Traits.assignedVariables(tokens).isEmpty();
        this.leader = names.all().stream()
                .takeWhile(other -> !other.equals(table))
                .filter(names::leads)
                .map(other -> new Settings(names, other, tokens))
                .findAny()
                .orElse(null);
        this.settings = read();
    }

    List<Setting> all() {
        return settings;
    }

    private List<Setting> read() {
        List<Setting> settings = new ArrayList<>();
        for (Statement.Assignment assignment : table.assignments()) {
            ColumnSchema column = schemaOf(names.assigned(assignment));
            Expression value = assignment.value();
            boolean fetched = !isLocal(value) || (seesOldRow && readsAssigned(value.span()));
            Optional<Passage> selected = selected(value.span());
            if (fetched) {
                Transfer transfer = transfer(value, column);
                Passage item = transfer.select(selected.orElseThrow(() -> ErrorCode.UNSUPPORTED.exception(
                        "this value for '" + column.name() + "', which needs other tables and also an earlier"
                                + " assignment of the same UPDATE; set the two columns in separate statements")));
                settings.add(new Setting(column, item, transfer, null));
            } else {
                Span constant = value instanceof Expression.Constant ? value.span() : null;
                settings.add(new Setting(column, local(value.span()), null, constant));
            }
            if (!table.has(names.meaning(value)) || !column.equals(schemaOf(names.meaning(value)))) {
                assigned.put(
                        column,
                        isRepeatable(value.span()) ? selected.flatMap(sql -> stored(sql, column)) : Optional.empty());
            }
        }
        return settings;
    }

    private static ColumnSchema schemaOf(@Nullable SourceColumn column) {
        return Objects.requireNonNull(Objects.requireNonNull(column).schema());
    }

    private Transfer transfer(Expression value, ColumnSchema column) {
        SourceColumn source = names.meaning(value);
        ColumnSchema copied = source == null ? null : source.schema();
        return copied != null ? Transfer.of(copied, column) : Transfer.of(tokens, value.span(), column);
    }

    /** Whether any server gives an expression the same value, from the row alone. */
    boolean isLocal(Expression value) {
        return isDefault(value.span())
                || (value.walk()
                                .noneMatch(part -> part instanceof Expression.Subquery
                                        || (part instanceof Expression.Column && !table.has(names.meaning(part))))
                        && !isUnsteady(value.span()));
    }

    private boolean isDefault(Span value) {
        return value.length() == 1 && tokens.is(value.from(), "DEFAULT");
    }

    private boolean isRepeatable(Span value) {
        return !isDefault(value) && !isUnsteady(value);
    }

    /** Whether it matters where, when or how often these tokens are evaluated. */
    boolean isUnsteady(Span span) {
        return IntStream.range(span.from(), span.to())
                .anyMatch(i -> Functions.isVolatile(tokens, i)
                        || Functions.isStoredFunction(tokens, i)
                        || Traits.assigns(tokens, i)
                        || (assignsVariables && tokens.kind(i) == TokenKind.USER_VARIABLE));
    }

    /** A {@linkplain #isLocal local} expression, for a statement on one table of any name. */
    Passage local(Span value) {
        List<Passage.Patch> patches = new ArrayList<>();
        ownColumns(value)
                .forEach(
                        (span, column) -> patches.add(new Passage.Patch(span, " " + SqlText.quoteName(column.name()))));
        return Passage.of(value, patches);
    }

    private Map<Span, ColumnSchema> ownColumns(Span span) {
        Map<Span, ColumnSchema> columns = new HashMap<>();
        for (int i = span.from(); i < span.to(); i++) {
            if (table.has(names.meaning(i))) {
                columns.put(new Span(i, Syntax.endOfName(tokens, i)), schemaOf(names.meaning(i)));
            }
        }
        return columns;
    }

    private boolean readsAssigned(Span value) {
        return ownColumns(value).values().stream().anyMatch(assigned::containsKey);
    }

    /** A value as a select item of the query on the unchanged rows; none if that cannot be written. */
    private Optional<Passage> selected(Span value) {
        List<Passage.Patch> patches = new ArrayList<>(WriteReads.locks(tokens, value));
        if (!seesOldRow && mayReadAssignedUnseen(value)) {
            return Optional.empty();
        }
        return patchColumns(value, patches) && (leader == null || leader.patchColumns(value, patches))
                ? Optional.of(Passage.of(value, patches).within(" (" + Passage.HOLE + ")"))
                : Optional.empty();
    }

    /** Puts what this table's columns hold by now in their place. Returns false if that cannot be written. */
    private boolean patchColumns(Span value, List<Passage.Patch> patches) {
        for (Map.Entry<Span, ColumnSchema> read : ownColumns(value).entrySet()) {
            Span span = read.getKey();
            boolean current = !seesOldRow && !tokens.is(span.from() - 2, "DEFAULT");
            Optional<Passage> earlier = current ? assigned.get(read.getValue()) : null;
            if (earlier != null && (earlier.isEmpty() || isShadowed())) {
                return false;
            }
            // The name may end up in a subquery, whose own tables would hide it if it were bare.
            String qualified = " " + SqlText.quoteName(table.name()) + "."
                    + SqlText.quoteName(read.getValue().name());
            if (earlier != null) {
                patches.add(new Passage.Patch(span, earlier.get()));
            } else if (!isShadowed()) {
                patches.add(new Passage.Patch(span, qualified));
            }
        }
        return true;
    }

    private boolean isShadowed() {
        return names.isNameShared(table);
    }

    /** In a subquery on a table whose columns are not known, a name may be the outer row's. */
    private boolean mayReadAssignedUnseen(Span value) {
        for (int i = value.from(); i < value.to(); i++) {
            if (tokens.is(i, "USING") && tokens.is(i + 1, "(")) {
                i = tokens.closing(i + 1);
            } else if (tokens.kind(i).isName() && names.meaning(i) == null && mayBeColumn(i)) {
                if (assigned.keySet().stream().map(ColumnSchema::name).anyMatch(tokens.name(i)::equalsIgnoreCase)) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean mayBeColumn(int i) {
        return !BEFORE_OTHER_NAMES.contains(Syntax.keyword(tokens, i - 1))
                && !tokens.is(i + 1, ".")
                && !tokens.is(i + 1, "(");
    }

    /** What a column holds once it is given a value. A strict write fails where the two would differ. */
    private Optional<Passage> stored(Passage value, ColumnSchema column) {
        String declared = column.columnType().replaceAll(" .*", "").toUpperCase(Locale.ROOT);
        String template = switch (column.dataType()) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" ->
                column.columnType().contains("unsigned") ? "CAST(%s AS UNSIGNED)" : "CAST(%s AS SIGNED)";
            case "decimal", "date", "datetime", "time" -> "CAST(%s AS " + declared + ")";
            case "timestamp" -> "CAST(%s AS " + declared.replace("TIMESTAMP", "DATETIME") + ")";
            case "float", "double" -> declared.contains("(") ? "" : "CAST(%s AS " + declared + ")";
            case "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> "CAST(%s AS BINARY)";
            case "varchar", "tinytext", "text", "mediumtext", "longtext" ->
                "(CONVERT(%s USING " + column.charset() + ") COLLATE " + column.collation() + ")";
            case "char" -> "(RTRIM(CONVERT(%s USING " + column.charset() + ")) COLLATE " + column.collation() + ")";
            default -> "";
        };
        if (!WriteReads.isStrict(tokens)) {
            template = lenient(template, column);
        }
        return template.isEmpty()
                ? Optional.empty()
                : Optional.of(value.within(" " + template.replace("%s", Passage.HOLE)));
    }

    /** A lenient write clamps a number, cuts text, and stores zero for NULL. Empty for the other types. */
    private static String lenient(String strict, ColumnSchema column) {
        int bits = INTEGER_BITS.getOrDefault(column.dataType(), 0);
        if (bits > 0) {
            boolean unsigned = column.columnType().contains("unsigned");
            BigInteger limit = BigInteger.ONE.shiftLeft(unsigned ? bits : bits - 1);
            String clamped = "GREATEST(LEAST(ROUND(%s), " + limit.subtract(BigInteger.ONE) + "), "
                    + (unsigned ? 0 : limit.negate()) + ")";
            return strict.replace("%s", column.nullable() ? clamped : "IFNULL(" + clamped + ", 0)");
        }
        if (!column.dataType().endsWith("char")) {
            return "";
        }
        String cut = "LEFT(%s, " + CharMatcher.inRange('0', '9').retainFrom(column.columnType()) + ")";
        return strict.replace("%s", column.nullable() ? cut : "IFNULL(" + cut + ", SPACE(0))");
    }
}
