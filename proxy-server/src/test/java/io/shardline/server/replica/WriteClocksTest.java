package io.shardline.server.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.server.TestTopology;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteClocksTest {
    private static final String[] TABLES = {"users", "orders", "regions", "parents", "children", "a_view"};

    private final Topology topology = TestTopology.of(TestTopology.rules("primary-weight: 0"), TABLES);
    private long now = 1;
    private final WriteClocks clocks = new WriteClocks(() -> now);

    WriteClocksTest() {
        clocks.reconfigure(topology, "db0");
        now = 2;
    }

    private ShardStatement on(String tables, int keySlot) {
        List<PhysicalTable> physical = Arrays.stream(tables.split(" "))
                .map(name ->
                        topology.database("shop").table(name).physicalTables().get(0))
                .toList();
        return new ShardStatement(physical.get(0).shard(), new byte[0], physical, keySlot, false);
    }

    private long seenBy(String tables, int keySlot) {
        return clocks.lastWriteSeenBy(List.of(on(tables, keySlot)));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # written, its key, read, its key, whether the read must see the write
            users,          2, users,          2, true
            users,          2, users,          4, false
            users,          2, users,         -1, true
            users,         -1, users,          4, true
            users,          2, orders,         2, false
            users,          2, orders users,   2, true
            regions,       -1, users regions,  4, true
            regions,       -1, users,          4, false
            regions users,  2, regions users,  4, true
            parents users,  2, parents users,  4, true
            parents,       -1, children,      -1, true
            parents,       -1, regions,       -1, true
            users,          2, parents,       -1, false
            users,          2, a_view,        -1, true
            a_view,        -1, regions,       -1, true
            users,          2, unknown,       -1, true
            unknown,       -1, users,          4, true
            """)
    void aReadIsPinnedByTheWritesThatItCouldSee(String written, int key, String read, int readKey, boolean sees) {
        clocks.wrote(on(written, key));
        assertThat(seenBy(read, readKey)).isEqualTo(sees ? 2 : 1);
    }

    @Test
    void aWriteOfUnknownReachPinsEverything() {
        clocks.wroteAnywhere();
        assertThat(TABLES).allMatch(table -> seenBy(table, 7) == 2);
    }

    @Test
    void aClockNeverGoesBackWhenStampsArriveOutOfOrder() {
        now = 9;
        clocks.wrote(on("users", 2));
        now = 8;
        clocks.wrote(on("users", 2));
        assertThat(seenBy("users", 2)).isEqualTo(9);
    }

    @Test
    void clocksSurviveAnEditThatChangesNoTable() {
        clocks.wrote(on("users", 2));
        now = 3;
        clocks.reconfigure(TestTopology.of(TestTopology.rules("primary-weight: 5"), TABLES), "db0");
        assertThat(seenBy("users", 2)).isEqualTo(2);
        assertThat(seenBy("users", 4)).isEqualTo(1);
    }

    @Test
    void aChangeOfTablesCountsAsAWrite() {
        clocks.reconfigure(TestTopology.of(topology.rules(), "users"), "db0");
        assertThat(seenBy("users", 4)).isEqualTo(2);
    }

    @Test
    void congruentKeysRarelyShareAClock() {
        IntStream.range(0, 1000).forEach(i -> clocks.wrote(on("users", i * 1024)));
        assertThat(IntStream.range(1000, 2000).filter(i -> seenBy("users", i * 1024) == 2))
                .hasSizeLessThan(50);
    }
}
