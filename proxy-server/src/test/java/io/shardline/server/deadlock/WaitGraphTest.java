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

    /** "12" says that 1 waits for 2. Digits span servers, and higher ones are younger; letters stay on one server. */
    @ParameterizedTest
    @CsvSource({
        "12 23, ''",
        "12 21, 2",
        "12 23 31 41, 3",
        "1a a2 2b b1, 2",
        "ab ba 1a, ''",
        "12 21 34 43, 24",
        "12 21 13 14 32 42 43, 2",
        "13 31 23 32, 3",
        "12 21 13 31, 23"
    })
    void theYoungestOfEachCycleIsTheVictim(String waits, String victims) {
        List<Reading.Edge> edges = Stream.of(waits.split(" "))
                .map(pair -> new Reading.Edge(party(pair.charAt(0)), party(pair.charAt(1)), WAIT))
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
