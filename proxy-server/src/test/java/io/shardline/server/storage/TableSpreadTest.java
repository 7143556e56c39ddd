package io.shardline.server.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.config.RulesParser;
import io.shardline.config.Slice;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Slices;
import io.shardline.routing.schema.Topology;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class TableSpreadTest {
    private static final String RULES = """
            users:
              app: {password: x, databases: [shop]}
            servers:
              db: {primary: "127.0.0.1:3306", user: u, password: x}
            databases:
              shop:
                shards:
                  s0: {server: db, schema: shop_0}
                  s1: {server: db, schema: shop_1}
                default-shard: s0
                layouts:
                  l: {function: hash, shards: [s0, s1]}
                tables:
                  views: {layout: l, key: id, split: {by: at, every: day}}
            """;

    @Test
    void theSkewOfASplitTableSumsItsPeriods() {
        LogicalTable table = Topology.build(RulesParser.parse(RULES, Map.of()), Catalog.EMPTY)
                .splitTables()
                .get(0);
        Slices slices = Objects.requireNonNull(table.slices());
        List<TableSpread.Part> parts = new ArrayList<>();
        slices.tables(Slice.Fixed.UNDATED).forEach(part -> parts.add(new TableSpread.Part(part, Size.NONE)));
        for (int day = 1; day <= 2; day++) {
            for (int shard = 0; shard < 2; shard++) {
                parts.add(new TableSpread.Part(
                        slices.tables(new Slice.Live(LocalDate.ofEpochDay(day))).get(shard),
                        new Size(day * (shard == 0 ? 10L : 30L), 0)));
            }
        }

        TableSpread spread = new TableSpread(table, parts);

        assertThat(spread.skew()).isEqualTo(1.5);
        assertThat(spread.largest().size().rows()).isEqualTo(90);
    }
}
