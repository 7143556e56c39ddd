package io.shardline.it.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;

/** The data that the works run on. */
final class Tables {
    static final int SYSBENCH_ROWS = 100_000;
    static final String POINT_SELECT = "SELECT c FROM sbtest1 WHERE id = ?";

    private static final int ROWS_PER_INSERT = 1000;

    private Tables() {}

    /** Returns the number of rows. */
    static int sysbench(Rig rig, Endpoint... endpoints) {
        int rows = rig.pace().rows(SYSBENCH_ROWS);
        // With ids given by the client, every id that sysbench asks for exists, sharded or not.
        rig.once("sbtest1", endpoint -> endpoint.sysbench(rows).prepare("--auto_inc=off"), endpoints);
        return rows;
    }

    /** {@code k} is unique and in no order, {@code few} has 1,000 values, and {@code many} one for every two rows. */
    static String createEvents(String table) {
        return "DROP TABLE IF EXISTS %s; CREATE TABLE %1$s (id INT PRIMARY KEY, k INT NOT NULL, few INT NOT NULL, many INT NOT NULL, amount DECIMAL(10, 2) NOT NULL, note VARCHAR(60) NOT NULL, KEY (k))"
                .formatted(table);
    }

    /** The values of one row, as SQL and as a line for LOAD DATA alike. */
    static String event(int id, int rows) {
        int scattered = (int) (id * 1_000_000_007L % rows);
        return id + "," + scattered + "," + id % 1000 + "," + scattered / 2 + "," + id % 9973 + "." + id % 100
                + ",'event number " + id + " of the benchmark'";
    }

    static void events(Rig rig, String table, int rows, Endpoint... endpoints) {
        fill(rig, table, createEvents(table), rows, id -> event(id, rows), endpoints);
    }

    static void fill(Rig rig, String table, String create, int rows, IntFunction<String> row, Endpoint... endpoints) {
        rig.once(
                table,
                endpoint -> {
                    endpoint.execute(create);
                    endpoint.source(inserts(rig, table, rows, row));
                },
                endpoints);
    }

    static Path inserts(Rig rig, String table, int rows, IntFunction<String> row) {
        return file(
                rig,
                table + ".sql",
                rows,
                id -> (id % ROWS_PER_INSERT == 1 ? "INSERT INTO " + table + " VALUES (" : "(")
                        + row.apply(id)
                        + (id % ROWS_PER_INSERT == 0 || id == rows ? ");\n" : "),"));
    }

    static Path file(Rig rig, String name, int rows, IntFunction<String> text) {
        Path file = rig.scratch().resolve(name);
        try (Writer out = Files.newBufferedWriter(file)) {
            for (int id = 1; id <= rows; id++) {
                out.write(text.apply(id));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file;
    }
}
