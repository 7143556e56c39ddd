package io.shardline.server.admin;

import static io.shardline.server.admin.Column.seconds;
import static io.shardline.server.admin.Column.text;
import static io.shardline.server.admin.Column.utc;
import static io.shardline.server.admin.Column.whole;

import com.google.common.base.Strings;
import io.shardline.routing.derived.Definition;
import io.shardline.routing.derived.Lineage;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.server.derived.Standing;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The freshness of derived tables, and where their columns come from. */
final class DerivedViews {
    private record Origin(DerivedTable table, String column, Lineage lineage) {}

    static final View<Standing> TABLES = View.awaiting(
            "DERIVED TABLES",
            "Each derived table's state, freshness and last batch",
            sources -> sources.derived()
                    .refresh()
                    .thenApplyAsync(sampled -> sources.derived().standings(), sources.workers()),
            List.of(
                    text("Db", each -> each.table().database()),
                    text("Table", each -> each.table().name()),
                    text("Refresh", each -> each.table().rule().refresh().mode()),
                    text("State", Standing::state),
                    seconds("Age_seconds", each -> each.table().serving() == null ? null : each.age()),
                    utc(
                            "Fresh_as_of_utc",
                            each -> each.table().serving() == null
                                    ? null
                                    : each.status().freshAsOf()),
                    whole("Batch", each -> each.status().batch()),
                    whole("Build", DerivedViews::build),
                    whole("Built_rows", each -> each.status().builtRows()),
                    utc("Reconciled_utc", each -> each.status().reconciledAt()),
                    whole("Repaired_rows", each -> each.status().repairedRows()),
                    text("Detail", Standing::detail),
                    text(
                            "Description",
                            each -> Strings.emptyToNull(each.table().rule().description()))));

    static final View<Origin> LINEAGE = View.of(
            "LINEAGE",
            "For each column of a derived table, the columns that give its values and those that choose its rows",
            sources -> sources.derived().standings().stream()
                    .flatMap(DerivedViews::origins)
                    .toList(),
            List.of(
                    text("Db", each -> each.table().database()),
                    text("Table", each -> each.table().name()),
                    text("Column", Origin::column),
                    text("Source", each -> names(each.lineage().valuesOf(each.column()), each.table())),
                    text("Rows_chosen_by", each -> names(each.lineage().shaping(), each.table())),
                    text("Refresh", each -> each.table().rule().refresh().mode()),
                    text("Description", DerivedViews::description)));

    private DerivedViews() {}

    private static @Nullable Integer build(Standing standing) {
        DerivedTable.Build serving = standing.table().serving();
        return serving == null ? null : serving.number();
    }

    private static Stream<Origin> origins(Standing standing) {
        if (!(standing.reading() instanceof Definition definition)) {
            return Stream.empty();
        }
        Stream<String> columns = definition.columns().isEmpty()
                ? Stream.ofNullable(standing.table().serving())
                        .flatMap(build -> Objects.requireNonNull(build.table().schema()).columns().stream())
                        .filter(column -> !column.invisible())
                        .map(ColumnSchema::name)
                : definition.columns().stream();
        return columns.map(column -> new Origin(standing.table(), column, definition.lineage()));
    }

    private static @Nullable String names(Collection<Lineage.Origin> origins, DerivedTable reader) {
        return Strings.emptyToNull(origins.stream()
                .map(origin -> origin.database().equals(reader.database())
                        ? origin.table() + "." + origin.column()
                        : origin.toString())
                .collect(Collectors.joining(", ")));
    }

    /** A column without one of its own has its table's. */
    private static @Nullable String description(Origin origin) {
        return Strings.emptyToNull(origin.table().rule().columns().entrySet().stream()
                .filter(described -> described.getKey().equalsIgnoreCase(origin.column()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(origin.table().rule().description()));
    }
}
