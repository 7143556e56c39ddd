package io.shardline.routing.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.protocol.ColumnType;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CutSearchTest {
    private record Entry(int key, int table) {}

    @Test
    void whatItFindsInWindowsIsTrueOfTheWholeTables() {
        Random random = new Random(1);
        Set<Class<?>> met = new HashSet<>();
        for (int round = 0; round < 3_000; round++) {
            int spread = 1 + random.nextInt(40);
            List<List<Integer>> tables = IntStream.range(0, 1 + random.nextInt(4))
                    .mapToObj(table -> random.ints(random.nextInt(25), -spread, spread)
                            .sorted()
                            .boxed()
                            .toList())
                    .toList();
            int toSkip = 1 + random.nextInt(50);
            Limit window = new Limit(random.nextInt(toSkip / tables.size() + 1), 1 + random.nextInt(20));
            CutSearch search = new CutSearch(Shards.by(0), window, toSkip);
            Shards.merge(
                    search,
                    List.of(Shards.column(ColumnType.LONG)),
                    tables.stream()
                            .map(keys -> keys.stream()
                                    .skip(window.offset())
                                    .limit(window.count())
                                    .map(String::valueOf)
                                    .toList())
                            .toList());

            check(search.outcome(), tables, toSkip);
            met.add(search.outcome().getClass());
        }
        assertThat(met).hasSize(3);
    }

    private static void check(CutSearch.Outcome outcome, List<List<Integer>> tables, int toSkip) {
        List<Entry> all = IntStream.range(0, tables.size())
                .boxed()
                .flatMap(table -> tables.get(table).stream().map(key -> new Entry(key, table)))
                .sorted(Comparator.comparingInt(Entry::key))
                .toList();
        if (outcome instanceof CutSearch.Cut cut) {
            for (int i = 0; i < tables.size(); i++) {
                int table = i;
                List<Entry> skipped = all.stream()
                        .limit(toSkip)
                        .filter(row -> row.table() == table)
                        .toList();
                assertThat(cut.skipped().get(i)).isEqualTo(skipped.size());
                if (cut.last() != null) {
                    assertThat(cut.ties().get(i))
                            .isEqualTo(skipped.stream()
                                    .filter(row -> row.key() >= number(cut.last()))
                                    .count());
                }
            }
        } else if (outcome instanceof CutSearch.Missed missed) {
            assertThat(all.stream().filter(row -> missed.pivot() != null && row.key() < number(missed.pivot())))
                    .hasSizeLessThanOrEqualTo(toSkip);
        } else {
            assertThat(all).hasSizeLessThanOrEqualTo(toSkip);
        }
    }

    private static int number(byte[] digits) {
        return Integer.parseInt(new String(digits, StandardCharsets.US_ASCII));
    }
}
