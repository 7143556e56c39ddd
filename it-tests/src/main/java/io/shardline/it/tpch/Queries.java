package io.shardline.it.tpch;

import com.google.common.base.Splitter;
import io.trino.tpch.TpchTable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** The 22 queries, as the generator's library has them. */
public final class Queries {
    public static final int COUNT = 22;

    private static final int USES_VIEW = 15;

    private Queries() {}

    public static String text(int number) {
        return statements(number).get(number == USES_VIEW ? 1 : 0);
    }

    static String view() {
        return statements(USES_VIEW).get(0);
    }

    /** Without the two forms that MySQL and MariaDB 10 lack: typed decimals, and a derived table's column list. */
    private static List<String> statements(int number) {
        String script = Dataset.resource(TpchTable.class, "queries/q" + number + ".sql")
                .replaceFirst("--.*", "")
                .replaceAll("decimal '([\\d.]+)'", "$1")
                .replaceFirst("(?s)(count\\(o_orderkey\\))(.*AS c_orders) \\(c_custkey, c_count\\)", "$1 AS c_count$2");
        return Splitter.on(';').trimResults().omitEmptyStrings().splitToList(script);
    }

    /** The column labels and then the rows, in order and as text. */
    public static List<List<String>> answer(Connection connection, int number) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(text(number))) {
            ResultSetMetaData columns = result.getMetaData();
            List<List<String>> lines = new ArrayList<>();
            do {
                List<String> line = new ArrayList<>();
                for (int i = 1; i <= columns.getColumnCount(); i++) {
                    line.add(lines.isEmpty() ? columns.getColumnLabel(i) : result.getString(i));
                }
                lines.add(line);
            } while (result.next());
            return lines;
        }
    }
}
