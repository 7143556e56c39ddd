package io.shardline.server.deadlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.server.deadlock.Party.Spanning;
import io.shardline.server.deadlock.WaitBoard.Notice;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaitGraphTest {
    private static final LockWait WAIT = new LockWait(1, "10", 2, "20");

    /**
     * "12x" says that 1 waits for 2 on server x. Digits span servers, and higher ones are younger; letters stay on one
     * server.
     */
    @ParameterizedTest
    @CsvSource({
        "12x 23y, ''",
        "12x 21y, 2",
        "12x 21x, ''",
        "12x 23y 31z 41z, 3",
        "1ax a2x 2by b1y, 2",
        "abx bax 1ax, ''",
        "12x 21y 34x 43y, 24",
        "12x 21y 13x 14x 32x 42x 43x, 2",
        "13x 31y 23x 32y, 3",
        "12x 21y 13x 31y, 23",
        // Whether or not the youngest is known to span servers, and even if another waits for it elsewhere.
        "12y 23x 31x, 2",
        "12y 2ax a1x, 2",
        "12y 23x 31x 43y, 2"
    })
    void theYoungestAtWhichACycleCrossesIsTheVictim(String waits, String victims) {
        List<Reading.Edge> edges = Stream.of(waits.split(" "))
                .map(pair -> new Reading.Edge(pair.substring(2), party(pair.charAt(0)), party(pair.charAt(1)), WAIT))
                .toList();

        assertThat(new WaitGraph(edges)
                        .victims().stream()
                                .map(victim -> Long.toString(victim.clientId()))
                                .collect(Collectors.joining()))
                .isEqualTo(victims);
    }

    @Test
    void aWaitCountsOnlyIfItLastsBetweenTheSameStatementsOfALiveProxy() {
        Reading first = reading(WAIT, 1, 1);

        assertThat(reading(WAIT, 2, 1).edgesLastingSince(first)).hasSize(1);
        assertThat(reading(WAIT, 1, 1).edgesLastingSince(first)).isEmpty();
        assertThat(reading(WAIT, 2, 2).edgesLastingSince(first)).isEmpty();
        assertThat(reading(new LockWait(1, "10", 2, "21"), 2, 1).edgesLastingSince(first))
                .isEmpty();
    }

    private static Reading reading(LockWait wait, long round, long statement) {
        Notice notice = new Notice("p", round, Map.of(1L, new Spanning("p", 1, statement, 0)));
        return new Reading("db0", List.of(wait), List.of(notice));
    }

    private static Party party(char name) {
        return Character.isDigit(name) ? new Spanning("p", name - '0', 1, name) : new Party.Local("db0", name);
    }
}
