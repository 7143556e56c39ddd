package io.shardline.migration.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpoolTest {
    @Test
    void givesBackMoreThanFitsInMemoryInOrderAndRepeatedly() {
        Random random = new Random(1);
        List<RowKey> keys = new ArrayList<>();
        try (Spool<RowKey> spool = new Spool<>(RowKey::read, Comparator.naturalOrder())) {
            for (int count = 0; count < 10_000; count++) {
                byte[] value = new byte[random.nextInt(3000)];
                random.nextBytes(value);
                RowKey key = new RowKey(new byte[random.nextInt(2)], value);
                keys.add(key);
                spool.add(key);
            }
            keys.sort(Comparator.naturalOrder());

            assertThat(Lists.newArrayList(spool.sorted())).isEqualTo(keys);
            assertThat(Lists.newArrayList(spool.sorted())).isEqualTo(keys);
        }
    }
}
