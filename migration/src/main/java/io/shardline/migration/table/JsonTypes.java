package io.shardline.migration.table;

import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.shardline.catalog.Jdbc;
import io.shardline.migration.table.JsonNumbers.Scalar;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's JSON can hold dates, times and decimals, which print as strings and doubles do. The source is asked for the type
 * of each value that may be one, and the target's documents get those types after they have been written as text.
 */
final class JsonTypes {
    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
    private static final Pattern TIME = Pattern.compile("-?\\d{2,3}:\\d\\d:\\d\\d\\.\\d{6}");
    private static final Pattern DATETIME = Pattern.compile(DATE + " " + TIME);
    private static final String BINARY = "base64:type";

    /** MySQL changes a TIME of this many hours or more as it puts it into a document. */
    private static final int GARBLED_HOURS = 32;

    /** A value that keeps its text under this cast, if the source has it as one of these types. Null if no cast does. */
    private record Doubt(
            Column column,
            String path,
            String types,
            @Nullable String cast) {}

    private final Dataset source;
    private final RowReader reader;
    private final Columns key;
    private final int[] keyIndexes;
    private final List<Column> documents;
    private final int[] documentIndexes;

    /** Assignments that keep an UPDATE from touching the columns that note when it ran. */
    private final String untouched;

    /** @param columns those of the rows, which include the key and all that the target stores */
    JsonTypes(Dataset source, RowReader reader, Columns columns, Columns key, Columns stored) {
        this.source = source;
        this.reader = reader;
        this.key = key;
        this.keyIndexes = columns.indexesOf(key.names());
        this.documents = stored.list().stream()
                .filter(column -> column.schema().columnType().equals("json"))
                .toList();
        this.documentIndexes = columns.indexesOf(Lists.transform(documents, Column::name));
        this.untouched = stored.list().stream()
                .filter(column -> column.schema().onUpdate())
                .map(column -> ", " + column.sql() + " = " + column.sql())
                .collect(Collectors.joining());
        if (!documents.isEmpty()) {
            source.requireKey();
        }
    }

    boolean isNeeded() {
        return !documents.isEmpty();
    }

    /** For each of these rows of a source part that needs any, the assignments that restore its types. */
    Map<Row, String> assignments(Connection connection, Part part, List<Row> rows) throws SQLException {
        Map<List<Doubt>, Map<Row, Row>> alike = new LinkedHashMap<>();
        for (Row row : rows) {
            List<Doubt> doubts = doubts(row);
            if (!doubts.isEmpty()) {
                alike.computeIfAbsent(doubts, first -> new HashMap<>()).put(row.project(keyIndexes), row);
            }
        }
        Map<Row, String> assignments = new HashMap<>();
        for (Map.Entry<List<Doubt>, Map<Row, Row>> group : alike.entrySet()) {
            for (List<Row> keys :
                    Lists.partition(List.copyOf(group.getValue().keySet()), Transfer.KEYS_PER_STATEMENT)) {
                for (Map.Entry<Row, String> typed : types(connection, part, group.getKey(), keys)) {
                    Row row = group.getValue().get(typed.getKey());
                    String set = row == null ? "" : assignments(row, group.getKey(), typed.getValue());
                    if (!set.isEmpty()) {
                        assignments.put(row, set + untouched);
                    }
                }
            }
        }
        return assignments;
    }

    private List<Doubt> doubts(Row row) {
        List<Doubt> doubts = new ArrayList<>();
        for (int at = 0; at < documentIndexes.length; at++) {
            byte[] text = row.value(documentIndexes[at]);
            Column column = documents.get(at);
            if (text != null) {
                JsonNumbers.scalars(text, JsonTypes::isDoubtful).forEach(value -> doubts.add(doubt(column, value)));
            }
        }
        return doubts;
    }

    private static boolean isDoubtful(JsonToken token, String text) {
        return token == JsonToken.VALUE_NUMBER_FLOAT
                ? JsonNumbers.passesForDouble(text)
                : token == JsonToken.VALUE_STRING
                        && (text.startsWith(BINARY)
                                || DATE.matcher(text).matches()
                                || TIME.matcher(text).matches()
                                || DATETIME.matcher(text).matches());
    }

    private static Doubt doubt(Column column, Scalar value) {
        String text = value.text();
        if (text.startsWith(BINARY)) {
            return new Doubt(column, value.path(), "BLOB|BIT|OPAQUE", null);
        }
        if (DATE.matcher(text).matches()) {
            return new Doubt(column, value.path(), "DATE", "DATE");
        }
        if (text.contains(" ")) {
            return new Doubt(column, value.path(), "DATETIME|TIMESTAMP", "DATETIME(6)");
        }
        if (text.contains(":")) {
            int hours = Math.abs(Integer.parseInt(text.substring(0, text.indexOf(':'))));
            return new Doubt(column, value.path(), "TIME", hours < GARBLED_HOURS ? "TIME(6)" : null);
        }
        return new Doubt(column, value.path(), "DECIMAL", "DECIMAL(65," + new BigDecimal(text).scale() + ")");
    }

    /** A row that has changed since it was read can get wrong types, until the stream rewrites it. */
    private List<Map.Entry<Row, String>> types(Connection connection, Part part, List<Doubt> doubts, List<Row> keys)
            throws SQLException {
        String types = doubts.stream()
                .map(doubt -> "IFNULL(JSON_TYPE(" + extracted(doubt) + "), '')")
                .collect(Collectors.joining(", ", "CONCAT_WS(',', ", ")"));
        return reader.underPresentName(
                part,
                table -> new Jdbc(connection)
                        .list(
                                "SELECT " + key.selectList() + ", " + types + " FROM " + table.sql() + " WHERE "
                                        + key.matching(keys),
                                row -> Map.entry(
                                        key.read(row), row.getString(key.list().size() + 1))));
    }

    private static String extracted(Doubt doubt) {
        return "JSON_EXTRACT(" + doubt.column().sql() + ", " + doubt.path() + ")";
    }

    private String assignments(Row row, List<Doubt> doubts, String listedTypes) {
        List<String> types = Splitter.on(',').splitToList(listedTypes);
        Map<Column, StringJoiner> replacements = new LinkedHashMap<>();
        for (int at = 0; at < doubts.size(); at++) {
            Doubt doubt = doubts.get(at);
            String name = doubt.column().sql();
            if (!types.get(at).matches(doubt.types())) {
                continue;
            }
            if (doubt.cast() == null) {
                throw new UnfitDataException("the JSON column " + name + " of " + source
                        + " holds a value of type " + types.get(at) + " in the row with "
                        + key.show(row.project(keyIndexes))
                        + ", which would become the string that it prints as; make it that string, with SET " + name
                        + " = CAST(" + name + " AS CHAR)");
            }
            replacements
                    .computeIfAbsent(
                            doubt.column(),
                            first -> new StringJoiner(", ", name + " = JSON_REPLACE(" + name + ", ", ")"))
                    .add(doubt.path() + ", CAST(JSON_UNQUOTE(" + extracted(doubt) + ") AS " + doubt.cast() + ")");
        }
        return replacements.values().stream().map(StringJoiner::toString).collect(Collectors.joining(", "));
    }

    /** The statements that carry the assignments out on those of these rows that have any. */
    List<String> updates(Part part, List<Row> rows, Map<Row, String> assignments) {
        if (assignments.isEmpty()) {
            return List.of();
        }
        List<String> updates = new ArrayList<>();
        rows.stream()
                .filter(assignments::containsKey)
                .collect(Collectors.groupingBy(
                        row -> Objects.requireNonNull(assignments.get(row)),
                        Collectors.mapping(row -> row.project(keyIndexes), Collectors.toList())))
                .forEach((set, keys) -> Lists.partition(keys, Transfer.KEYS_PER_STATEMENT)
                        .forEach(some ->
                                updates.add("UPDATE " + part.sql() + " SET " + set + " WHERE " + key.matching(some))));
        return updates;
    }
}
