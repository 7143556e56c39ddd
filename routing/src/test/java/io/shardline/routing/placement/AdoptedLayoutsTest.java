package io.shardline.routing.placement;

import static io.shardline.routing.placement.Sql.MARIADB;
import static io.shardline.routing.placement.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.shardline.config.DatabaseRule;
import io.shardline.config.TableGrid;
import io.shardline.config.TableRule;
import io.shardline.routing.schema.TestTopology;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where other programs have put rows. These values are a stored format. */
class AdoptedLayoutsTest {
    /** Rows are separated by semicolons, and their values by commas; the second column is a date if it is called day. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            mod, tables: 4 | a | 0;1;6;-1;NULL | s0.t_0 s1.t_1 s0.t_2 s1.t_3 s0.t_0
            mod, tables: 5 | a | 4;8 | s0.t_4 s1.t_3
            mod, tables: 16, table-names: "{table}_{index:2}" | a | 3;31 | s1.t_03 s1.t_15
            mod, tables: 8, block: 4 | a | 3;4;15 | s0.t_3 s1.t_4 s1.t_7
            mod, tables: 8, block: 4, table-names: "x{shard+1}_{local+1:3}" | a | 3;4 | s0.x1_004 s1.x2_001
            mod, tables: 4, negative-keys: absolute | a | -1;-6;-9223372036854775808;-18446744073709551615 | s1.t_1 s0.t_2 s0.t_0 s1.t_3
            mod, tables-per-shard: 4, table-names: "{table}_{local}" | a | 1;2;7;8 | s1.t_0 s0.t_1 s1.t_3 s0.t_0
            mod, tables-per-shard: 4, table-function: separate-mod, table-names: "{table}_{local}" | a | 1;2;7;8 | s1.t_1 s0.t_2 s1.t_3 s0.t_0
            mod, tables-per-shard: 4, table-function: mod, table-names: "{table}_{local}" | a, table-key: b | 1,2;2,7 | s1.t_2 s0.t_3
            mod, tables-per-shard: 4, table-function: mod, block: 4 | a, table-key: b | 1,2;2,7 | s1.t_6 s0.t_3
            mod, tables-per-shard: 2, block: 2, hot-keys: [{key: 3, shard: s2}] | a | 1;2;3;7 | s0.t_1 s1.t_2 s2.t_5 s1.t_3
            range, table-per: range, ranges: [{below: 1, shard: s0}, {below: 5, shard: s1}, {below: 10, shard: s0}] | a | 0;1;5;10 | s0.t_0 s1.t_1 s0.t_2 none
            interval, every: month, from: 2025-12, until: 2026-03 | day | '2025-11-30';'2025-12-01';'2026-01-31 23:59:59';'2026-02-01';'2026-03-01';NULL | none s0.t_202512 s1.t_202601 s0.t_202602 none none
            interval, every: month, from: 2025, until: 2027, block: 12, table-names: "{table}_{yy}_{M}" | day | '2025-12-31';'2026-01-01' | s0.t_25_12 s1.t_26_1
            interval, every: week, from: 2025-12-29, until: 2026-01-12 | day | '2026-01-04';'2026-01-05' | s0.t_20251229 s1.t_20260105
            interval, every: day, from: 2024-02-28, until: 2024-03-02 | day | '2024-02-29';'2024-03-01' | s1.t_20240229 s0.t_20240301
            mod, table-function: interval, every: year, from: 2025, until: 2027 | a, table-key: day | 1,'2025-05-05';2,'2026-05-05';2,'2027-01-01' | s1.t_2025 s0.t_2026 none
            """)
    void aRowLiesWhereTheApplicationPutIt(String layout, String key, String rows, String places) {
        String shards = layout.startsWith("range") ? "" : ", shards: [s0, s1]";
        DatabaseRule database = TestTopology.rules("layouts:\n  l: {function: " + layout + shards
                        + "}\ntables:\n  t: {layout: l, key: " + key + "}\n")
                .databases()
                .get("shop");
        TableGrid grid = new TableGrid(database.layout("l"));
        Placement placement = new Placement(
                "shop",
                database.layout("l"),
                (TableRule.Sharded) database.tables().get("t"),
                name -> Sql.column(name, name.equals("day") ? "datetime" : "decimal(30)"));

        List<String> found = new ArrayList<>();
        for (String row : Splitter.on(';').split(rows)) {
            List<String> values = Splitter.on(',').splitToList(row);
            Key[] keys = IntStream.range(0, values.size())
                    .mapToObj(column -> placement.columns().get(column).stored(literal(values.get(column)), MARIADB))
                    .toArray(Key[]::new);
            int table = placement.tableOf(keys);
            found.add(
                    table < 0
                            ? "none"
                            : grid.shardOf(table) + "." + grid.names("t").get(table));
            assertThat(placement.tables(Stream.of(keys).map(KeySet::of).toArray(KeySet[]::new)).stream())
                    .containsExactlyElementsOf(table < 0 ? List.of() : List.of(table));
        }
        assertThat(String.join(" ", found)).isEqualTo(places);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            mod, tables: 3, negative-keys: absolute, table-names: "{table} {index}" | int | v1 abs-mod(3) tables=s0,s1,s0 key-columns=1 types=number columns=a names={table}%20{index}
            interval, every: year, from: 2025, until: 2027 | date | v1 periods(year,2025-01-01,2027-01-01) tables=s0,s1 key-columns=1 types=
            """)
    void fingerprintsNeverChange(String layout, String type, String fingerprint) {
        assertThat(PlacementTest.placement("shards: [s0, s1], function: " + layout, "key: a", type)
                        .fingerprint())
                .startsWith(fingerprint);
    }
}
