package io.shardline.it.tpch;

import com.google.common.collect.Iterables;
import com.google.common.io.Resources;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;

/** The tables, with primary keys and an index for each foreign key, and their generated rows. */
public final class Dataset {
    public static final String DATABASE = "tpch";

    /** Below it, the generator gives a part the same supplier twice. */
    public static final double SMALLEST_SCALE = 0.01;

    private static final int ROWS_PER_INSERT = 2000;

    /** Comments are drawn from this much text. The standard's 300 MB take longer to make than a small scale to load. */
    private static final int TEXT_BYTES = 4 << 20;

    private record Table(TpchTable<?> definition, Iterable<? extends TpchEntity> rows, String keys) {}

    private Dataset() {}

    /** Rules that read DB0_PORT, DB1_PORT, DB_PASSWORD and APP_PASSWORD from the environment. */
    public static String rules() {
        return resource(Dataset.class, "rules.yaml");
    }

    static String resource(Class<?> neighbour, String name) {
        try {
            return Resources.toString(Resources.getResource(neighbour, name), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Creates and fills the tables in the current database of each connection. */
    public static void load(double scale, List<Connection> connections) throws SQLException {
        for (Table table : tables(scale)) {
            String name = table.definition().getTableName();
            execute(
                    connections,
                    table.definition().getColumns().stream()
                            .map(column -> column.getColumnName() + " " + type(column) + " NOT NULL")
                            .collect(Collectors.joining(
                                    ", ", "CREATE TABLE " + name + " (", ", " + table.keys() + ")")));
            for (List<? extends TpchEntity> rows : Iterables.partition(table.rows(), ROWS_PER_INSERT)) {
                execute(
                        connections,
                        rows.stream()
                                .map(Dataset::values)
                                .collect(Collectors.joining(",", "INSERT INTO " + name + " VALUES ", "")));
            }
            execute(connections, "ANALYZE TABLE " + name);
        }
        execute(connections, Queries.view());
    }

    private static List<Table> tables(double scale) {
        Distributions words = Distributions.getDefaultDistributions();
        TextPool text = new TextPool(TEXT_BYTES, words);
        return List.of(
                new Table(TpchTable.REGION, new RegionGenerator(words, text), "PRIMARY KEY (r_regionkey)"),
                new Table(
                        TpchTable.NATION,
                        new NationGenerator(words, text),
                        "PRIMARY KEY (n_nationkey), KEY (n_regionkey)"),
                new Table(
                        TpchTable.SUPPLIER,
                        new SupplierGenerator(scale, 1, 1, words, text),
                        "PRIMARY KEY (s_suppkey), KEY (s_nationkey)"),
                new Table(
                        TpchTable.CUSTOMER,
                        new CustomerGenerator(scale, 1, 1, words, text),
                        "PRIMARY KEY (c_custkey), KEY (c_nationkey)"),
                new Table(TpchTable.PART, new PartGenerator(scale, 1, 1, words, text), "PRIMARY KEY (p_partkey)"),
                new Table(
                        TpchTable.PART_SUPPLIER,
                        new PartSupplierGenerator(scale, 1, 1, text),
                        "PRIMARY KEY (ps_partkey, ps_suppkey), KEY (ps_suppkey)"),
                new Table(
                        TpchTable.ORDERS,
                        new OrderGenerator(scale, 1, 1, words, text),
                        "PRIMARY KEY (o_orderkey), KEY (o_custkey)"),
                new Table(
                        TpchTable.LINE_ITEM,
                        new LineItemGenerator(scale, 1, 1, words, text),
                        "PRIMARY KEY (l_orderkey, l_linenumber), KEY (l_partkey, l_suppkey), KEY (l_suppkey)"));
    }

    private static String type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER, INTEGER -> "INT";
            case DATE -> "DATE";
            case DOUBLE -> "DECIMAL(15,2)";
            case VARCHAR -> "VARCHAR(" + column.getType().getPrecision().orElseThrow() + ")";
        };
    }

    /** A line ends each value with a bar, and has no quote or backslash. */
    private static String values(TpchEntity row) {
        String line = row.toLine();
        return "('" + line.substring(0, line.length() - 1).replace("|", "','") + "')";
    }

    private static void execute(List<Connection> connections, String sql) throws SQLException {
        for (Connection connection : connections) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }
}
