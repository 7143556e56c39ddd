package io.shardline.server.id;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SegmentPartsTest {
    private static final long SECOND = 1_000_000_000L;

    @Test
    void aRunSpansAdjacentBlocksButNeverAGap() {
        IdBlocks blocks = new IdBlocks();
        blocks.add(1, 11);
        blocks.add(11, 21);
        blocks.add(51, 61);
        assertThat(blocks.take(15)).isEqualTo(1);
        assertThat(blocks.take(11)).isEqualTo(IdBlocks.NONE);
        assertThat(blocks.take(6)).isEqualTo(51);
        assertThat(blocks.take(1)).isEqualTo(57);
        assertThat(blocks.remaining()).isEqualTo(3);
    }

    @Test
    void anExplicitIdDiscardsOnlyTheIdsUpToIt() {
        IdBlocks blocks = new IdBlocks();
        blocks.add(10, 20);
        blocks.add(30, 40);
        blocks.discardThrough(5);
        assertThat(blocks.take(1)).isEqualTo(10);
        blocks.discardThrough(33);
        assertThat(blocks.take(1)).isEqualTo(34);
        blocks.discardThrough(39);
        assertThat(blocks.take(1)).isEqualTo(IdBlocks.NONE);
    }

    @Test
    void blocksGrowUnderLoadShrinkWhenIdleAndSpareASmallColumn() {
        BlockSize size = new BlockSize();
        assertThat(size.next(0, Long.MAX_VALUE)).isEqualTo(100);
        assertThat(size.next(SECOND, Long.MAX_VALUE)).isEqualTo(200);
        assertThat(size.next(20 * SECOND, Long.MAX_VALUE)).isEqualTo(200);
        assertThat(size.next(200 * SECOND, Long.MAX_VALUE)).isEqualTo(100);
        assertThat(size.next(201 * SECOND, 127)).isEqualTo(7);
        for (int i = 0; i < 30; i++) {
            size.next(202 * SECOND, Long.MAX_VALUE);
        }
        assertThat(size.next(203 * SECOND, Long.MAX_VALUE)).isEqualTo(BlockSize.LARGEST);
    }

    @Test
    void anExplicitIdWaitsOnlyIfAnotherProxyIssues() {
        SequenceRow row = SequenceRow.initial().issuedBy("a").withNext(101);
        assertThat(row.fenced("a", 50, 1000).millisUntilQuiet(1000)).isZero();

        SequenceRow fenced = row.fenced("b", 500, 1000);
        assertThat(fenced.next()).isEqualTo(501);
        assertThat(fenced.epoch()).isNotEqualTo(row.epoch());
        assertThat(fenced.millisUntilQuiet(1000)).isEqualTo(SequenceRow.QUIET_MILLIS);
        assertThat(fenced.fenced("c", 7, 1100).millisUntilQuiet(1100)).isEqualTo(SequenceRow.QUIET_MILLIS - 100);
        assertThat(row.issuedBy("b").fenced("a", 50, 1000).millisUntilQuiet(1000))
                .isEqualTo(SequenceRow.QUIET_MILLIS);
    }

    @ParameterizedTest
    @CsvSource({
        "tinyint, tinyint(4), 127",
        "tinyint, tinyint(3) unsigned, 255",
        "smallint, smallint, 32767",
        "mediumint, mediumint unsigned zerofill, 16777215",
        "int, int(11), 2147483647",
        "int, int unsigned, 4294967295",
        "bigint, bigint unsigned, 9223372036854775806",
        "float, float, 16777216"
    })
    void theTypeLimitsTheIds(String dataType, String columnType, long limit) {
        assertThat(IdColumn.of("id", dataType, columnType).limit()).isEqualTo(limit);
    }
}
