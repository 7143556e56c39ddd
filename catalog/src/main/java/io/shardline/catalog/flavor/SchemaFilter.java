package io.shardline.catalog.flavor;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The schemas whose changes get through logging or replication filters in full. A filtered change still advances the
 * log position, or never enters the log, so positions say nothing about the other schemas.
 *
 * @param required lists that must each name a schema for it to pass
 * @param excluded schemas of which at least a part is left out
 */
public record SchemaFilter(List<List<Pattern>> required, List<Pattern> excluded) {
    private static final Pattern EVERY_SCHEMA = Pattern.compile(".*");
    private static final Pattern LIKE_ELEMENT = Pattern.compile("\\\\?.");

    public boolean passes(String schema) {
        return required.stream().allMatch(names -> matches(names, schema)) && !matches(excluded, schema);
    }

    private static boolean matches(List<Pattern> patterns, String schema) {
        return patterns.stream().anyMatch(pattern -> pattern.matcher(schema).matches());
    }

    static SchemaFilter ofLog(StatusRow status) {
        List<String> only = status.list("Binlog_Do_DB");
        return new SchemaFilter(
                only.isEmpty() ? List.of() : List.of(exactly(only.stream())),
                exactly(status.list("Binlog_Ignore_DB").stream()));
    }

    static SchemaFilter ofChannel(StatusRow status) {
        Stream.Builder<List<Pattern>> required = Stream.builder();
        List<String> onlySchemas = status.list("Replicate_Do_DB");
        if (!onlySchemas.isEmpty()) {
            required.add(exactly(onlySchemas.stream()));
        }
        List<String> onlyTables = status.list("Replicate_Wild_Do_Table");
        if (!onlyTables.isEmpty() || !status.text("Replicate_Do_Table").isEmpty()) {
            required.add(like(onlyTables.stream().filter(table -> table.endsWith(".%"))));
        }
        boolean dropsAnything = Stream.of(
                        "Replicate_Rewrite_DB",
                        "Replicate_Ignore_Server_Ids",
                        "Replicate_Do_Domain_Ids",
                        "Replicate_Ignore_Domain_Ids")
                .anyMatch(column -> !status.text(column).isEmpty());
        List<Pattern> excluded = Stream.of(
                        exactly(status.list("Replicate_Ignore_DB").stream()),
                        exactly(status.list("Replicate_Ignore_Table").stream().map(SchemaFilter::schemaOf)),
                        like(status.list("Replicate_Wild_Ignore_Table").stream()),
                        dropsAnything ? List.of(EVERY_SCHEMA) : List.<Pattern>of())
                .flatMap(List::stream)
                .toList();
        return new SchemaFilter(required.build().toList(), excluded);
    }

    private static String schemaOf(String table) {
        int dot = table.indexOf('.');
        return dot < 0 ? table : table.substring(0, dot);
    }

    private static List<Pattern> exactly(Stream<String> schemas) {
        return schemas.map(schema -> Pattern.compile(schema, Pattern.LITERAL)).toList();
    }

    /** The schema parts of {@code schema.table} patterns in LIKE's syntax. */
    private static List<Pattern> like(Stream<String> tables) {
        return tables.map(table -> LIKE_ELEMENT
                        .matcher(schemaOf(table))
                        .results()
                        .map(element -> switch (element.group()) {
                            case "%" -> ".*";
                            case "_" -> ".";
                            default -> Pattern.quote(element.group().replaceFirst("^\\\\(?=.)", ""));
                        })
                        .collect(Collectors.joining()))
                .map(regex -> Pattern.compile(regex, Pattern.CASE_INSENSITIVE))
                .toList();
    }
}
