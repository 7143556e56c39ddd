package io.shardline.it.flow;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.shardline.catalog.Jdbc;
import io.shardline.config.Rules;
import io.shardline.config.RulesParser;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import io.shardline.migration.copy.Feed;
import io.shardline.migration.copy.Flow;
import io.shardline.migration.copy.Throttle;
import io.shardline.migration.table.ConnectionGuard;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.Collation;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Datasets and flows on a cluster's two servers, without the resharding around them. */
final class Rig implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    final ServerPools servers;
    private final TestCluster cluster;
    private final List<Flow> flows = new ArrayList<>();

    Rig(TestCluster cluster) {
        this(cluster, TestRules.fourShards(""));
    }

    Rig(TestCluster cluster, String rules) {
        this.cluster = cluster;
        this.servers = ServerPools.of(ConnectionGuard.NONE, RulesParser.parse(rules, cluster.environment()));
    }

    DatabaseServer server(Part part) {
        return part.server().equals("db0") ? cluster.db0() : cluster.db1();
    }

    /** Creates one table, named as {@code schema.table}. */
    Dataset table(String server, String name, String definition) throws SQLException {
        Part part = new Part(server, name.substring(0, name.indexOf('.')), name.substring(name.indexOf('.') + 1));
        create(part, definition);
        return Dataset.read(servers, name, List.of(part));
    }

    private void create(Part part, String definition) {
        server(part)
                .execute(
                        "CREATE SCHEMA IF NOT EXISTS " + part.schema(),
                        "SET foreign_key_checks = 0",
                        "CREATE TABLE IF NOT EXISTS " + part.sql() + " (" + definition + ")");
    }

    /** Creates table {@code t} of these rules, and its entry tables, in schemas that start with a prefix. */
    LogicalTable placed(String prefix, String layoutsAndTables, String definition) throws SQLException {
        Rules rules = RulesParser.parse(
                TestRules.fourShards(layoutsAndTables).replace("shop_", prefix + "_"), cluster.environment());
        TableSchema schema = table("db0", "models." + prefix, definition).schema();
        Map<String, Map<String, TableSchema>> tables = Map.of("shop", Map.of("t", schema));
        Map<String, Collation> collations = new HashMap<>();
        for (String name : Topology.build(rules, Catalog.EMPTY).keyCollations(tables)) {
            Collation.Builder builder = Collation.builder(name);
            servers.with(
                    "db0",
                    connection -> new Jdbc(connection).list(builder.query(), row -> {
                        builder.add(row.getInt(1), row.getBytes(2));
                        return 0;
                    }));
            collations.put(name, builder.build());
        }
        LogicalTable table = Objects.requireNonNull(
                        Topology.build(rules, new Catalog(tables, collations, Map.of(), Map.of(), Map.of()))
                                .database("shop"))
                .table("t");
        table.physicalTables().forEach(physical -> create(Part.of(physical), definition));
        return table;
    }

    Dataset entries(LogicalTable table, GlobalIndex index) {
        for (PhysicalTable physical : index.physicalTables()) {
            server(Part.of(physical)).execute(index.createStatement(physical));
        }
        return Dataset.entries(table, index);
    }

    /** A flow that has not been started. All share one id, so each resumes the one before. */
    Flow flow(Feed... feeds) {
        Flow flow = new Flow(servers, "test", List.of(feeds));
        flows.add(flow);
        return flow;
    }

    /** A flow that has copied all rows. */
    Flow copied(Dataset source, Dataset... targets) throws InterruptedException {
        Flow flow = flow(new Feed(source, List.of(targets)));
        flow.start(Throttle.DEFAULT);
        assertThat(flow.awaitCopied(PATIENCE)).as("copied: %s", flow.progress()).isTrue();
        return flow;
    }

    /** Catches up, and compares the target's columns of all rows that have a value for its key. */
    void assertEqual(Flow flow, Dataset source, Dataset target) throws SQLException, InterruptedException {
        assertThat(flow.catchUp(PATIENCE)).as("caught up: %s", flow.progress()).isTrue();
        String columns = target.schema().columns().stream().map(Rig::exact).collect(Collectors.joining(", "));
        String where = target.requireKey().list().stream()
                .map(column -> column.sql() + " IS NOT NULL")
                .collect(Collectors.joining(" AND ", " WHERE ", ""));
        List<String> expected = lines(source.distinctParts(), columns, where);
        boolean copies = target.spread() instanceof Dataset.Spread.Copies;
        for (List<Part> whole : copies ? Lists.partition(target.parts(), 1) : List.of(target.parts())) {
            assertThat(lines(whole, columns, where)).as(target.name()).isEqualTo(expected);
        }
    }

    private static String exact(ColumnSchema column) {
        String name = SqlText.quoteName(column.name());
        return switch (column.dataType()) {
            case "float", "double", "enum", "set" -> name + " + 0e0, " + name;
            case "timestamp" -> "UNIX_TIMESTAMP(" + name + ")";
            case "longblob", "longtext" -> "SHA2(" + name + ", 256)";
            default ->
                column.dataType().matches(".*(char|binary|text|blob)|bit|geometry|point")
                        ? "HEX(" + name + ")"
                        : "CONCAT(" + name + ")";
        };
    }

    List<String> lines(List<Part> parts, String columns, String where) throws SQLException {
        List<String> lines = new ArrayList<>();
        for (Part part : parts) {
            try (Connection connection = server(part).connect()) {
                lines.addAll(Sql.lines(connection, "SELECT " + columns + " FROM " + part.sql() + where));
            }
        }
        Collections.sort(lines);
        return lines;
    }

    /** A derived table with one column {@code n}, from 1 to at most a million. */
    static String numbers(int count) {
        String digit = IntStream.range(0, 10)
                .mapToObj(each -> "SELECT " + each + " d")
                .collect(Collectors.joining(" UNION ALL ", "(", ")"));
        int places = Integer.toString(count - 1).length();
        return "(SELECT * FROM (SELECT 1"
                + IntStream.range(0, places)
                        .mapToObj(at -> " + p" + at + ".d * 1" + "0".repeat(at))
                        .collect(Collectors.joining())
                + " n FROM "
                + IntStream.range(0, places).mapToObj(at -> digit + " p" + at).collect(Collectors.joining(", "))
                + ") every WHERE n <= " + count + ") numbers";
    }

    @Override
    public void close() {
        flows.forEach(Flow::close);
        servers.close();
    }
}
