package io.shardline.it.names;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.catalog.Dialer;
import io.shardline.catalog.Relocation;
import io.shardline.catalog.SourceTable;
import io.shardline.catalog.TableMove;
import io.shardline.config.Rules;
import io.shardline.config.RulesParser;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a {@link Relocation} through its steps while nothing is written, with the plainest copy of the rows. */
final class Moves {
    private static final Dialect DIALECT = new Dialect(CharacterSet.UTF8MB4, Set.of(), new ServerVersion(true, 101100));

    private final TestCluster cluster;

    Moves(TestCluster cluster) {
        this.cluster = cluster;
    }

    Rules parse(String rules) {
        return RulesParser.parse(rules, cluster.environment());
    }

    Relocation plan(String from, String to, SourceTable... sources) throws SQLException {
        return Relocation.plan(parse(from), parse(to), List.of(sources), Dialer.DIRECT);
    }

    /** The whole move, up to the end of the old tables. */
    void run(String from, String to, SourceTable... sources) throws SQLException {
        try (Relocation move = plan(from, to, sources)) {
            fill(move);
            cutOver(move);
            move.dropOld();
        }
    }

    static void cutOver(Relocation move) throws SQLException {
        move.requireUnchanged();
        move.fence(Duration.ofSeconds(20));
        move.record();
    }

    void fill(Relocation move) throws SQLException {
        move.createShadows();
        try (Connection db0 = cluster.db0().connect();
                Connection db1 = cluster.db1().connect()) {
            Sql.execute(db0, "SET foreign_key_checks = 0");
            Sql.execute(db1, "SET foreign_key_checks = 0");
            Function<PhysicalTable, Connection> server =
                    table -> table.shard().server().equals("db0") ? db0 : db1;
            for (TableMove table : move.tables()) {
                LogicalTable to = table.shadowed();
                List<ColumnSchema> stored = Objects.requireNonNull(to.schema()).columns().stream()
                        .filter(column -> !column.generated())
                        .toList();
                copy(table.sources(), stored, to.placement(), to.physicalTables(), table.targets(), server);
                for (GlobalIndex index : table.indexes()) {
                    copy(
                            table.holders(),
                            index.entryColumns(),
                            index.placement(),
                            index.physicalTables(),
                            index.physicalTables(),
                            server);
                }
            }
        }
    }

    private static void copy(
            List<PhysicalTable> sources,
            List<ColumnSchema> columns,
            @Nullable Placement placement,
            List<PhysicalTable> all,
            List<PhysicalTable> targets,
            Function<PhysicalTable, Connection> server)
            throws SQLException {
        List<String> names = columns.stream().map(ColumnSchema::name).toList();
        String list = names.stream().map(SqlText::quoteName).collect(Collectors.joining(", "));
        for (PhysicalTable source : sources) {
            for (List<String> row : Sql.rows(server.apply(source), "SELECT " + list + " FROM " + sql(source))) {
                List<PhysicalTable> places = placement == null
                        ? targets
                        : List.of(all.get(placement.tableOf(placement.columns().stream()
                                .map(column ->
                                        column.stored(Literal.text(row.get(names.indexOf(column.name()))), DIALECT))
                                .toArray(Key[]::new))));
                assertThat(targets).containsAll(places);
                for (PhysicalTable place : places) {
                    try (PreparedStatement insert = server.apply(place)
                            .prepareStatement("INSERT INTO " + sql(place) + " (" + list + ") VALUES (?"
                                    + ", ?".repeat(names.size() - 1) + ")")) {
                        for (int column = 0; column < row.size(); column++) {
                            insert.setString(column + 1, row.get(column));
                        }
                        insert.execute();
                    }
                }
            }
        }
    }

    private static String sql(PhysicalTable table) {
        return new String(table.qualifiedName(), StandardCharsets.UTF_8);
    }

    /** Every table and view of the shards, as {@code schema.name}. */
    List<String> physicalTables() {
        return Stream.of(cluster.db0(), cluster.db1())
                .flatMap(server -> server
                        .column(
                                "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables WHERE table_schema LIKE 'shop%'")
                        .stream())
                .sorted()
                .toList();
    }

    /** The rules of {@link TestRules#fourShards} with a fifth shard, on db1. */
    static String withFifthShard(String rules) {
        return rules.replace("    default-shard:", "      s4: {server: db1, schema: shop_4}\n    default-shard:");
    }
}
