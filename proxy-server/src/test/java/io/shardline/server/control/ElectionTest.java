package io.shardline.server.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.catalog.ShardlineSchema.Identity;
import io.shardline.config.Address;
import io.shardline.server.control.Sighting.Status;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ElectionTest {
    private static final Address A = new Address("a", 1);
    private static final Address B = new Address("b", 1);
    private static final Identity DATA = new Identity(1, "db0", "id", 1);

    @ParameterizedTest(name = "a {0}, b {1}, in use {2}, deposed {3}")
    @CsvSource(textBlock = """
            WRITABLE,     READ_ONLY, a, ,  a,
            DOWN,         READ_ONLY, a, ,  a, DOWN
            DOWN,         DOWN,      a, ,  a,
            UNRESPONSIVE, READ_ONLY, a, ,  a, UNRESPONSIVE
            READ_ONLY,    READ_ONLY, a, ,  a, READ_ONLY
            READ_ONLY,    WRITABLE,  a, ,  b, SWITCHING
            DOWN,         WRITABLE,  a, ,  b, SWITCHING
            UNRESPONSIVE, WRITABLE,  a, ,  b, SWITCHING
            DOWN,         WRITABLE,   , ,  b, SWITCHING
            UNKNOWN,      WRITABLE,  a, ,  a,
            WRITABLE,     WRITABLE,  a, ,  a, CONTESTED
            WRITABLE,     WRITABLE,  b, a, b, CONTESTED
            WRITABLE,     WRITABLE,   , ,  a, UNDECIDED
            WRITABLE,     DOWN,      b, a, b, DOWN
            WRITABLE,     READ_ONLY, b, a, a, SWITCHING
            """)
    void followsReadOnly(Status a, Status b, String inUse, String deposed, String primary, Outage.Kind kind) {
        Map<Address, Sighting> nodes =
                nodes(new Sighting(a, DATA, Sighting.Node.UNKNOWN), new Sighting(b, DATA, Sighting.Node.UNKNOWN));
        Address incumbent = inUse == null ? null : new Address(inUse, 1);
        Election election =
                Election.hold("db0", nodes, incumbent, deposed == null ? Set.of() : Set.of(new Address(deposed, 1)));
        assertThat(election.primary().host()).isEqualTo(primary);
        Outage outage = Outage.of(election, incumbent == null ? A : incumbent, nodes);
        assertThat(outage == null ? null : outage.kind()).isEqualTo(kind);
    }

    @Test
    void aWritableNodeWithOtherDataIsNeverFollowed() {
        for (Identity other :
                Arrays.asList(null, new Identity(1, "db1", "id", 1), new Identity(1, "db0", "other", 1))) {
            Map<Address, Sighting> nodes = nodes(
                    new Sighting(Status.DOWN, DATA, Sighting.Node.UNKNOWN),
                    new Sighting(Status.WRITABLE, other, Sighting.Node.UNKNOWN));
            assertThat(Election.hold("db0", nodes, A, Set.of())).isEqualTo(new Election(A, List.of(), true));
        }
    }

    private static Map<Address, Sighting> nodes(Sighting a, Sighting b) {
        Map<Address, Sighting> nodes = new LinkedHashMap<>();
        nodes.put(A, a);
        nodes.put(B, b);
        return nodes;
    }
}
