package io.shardline.it.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.shardline.it.harness.TestCluster;
import io.shardline.local.Product;
import io.shardline.protocol.ErrorCode;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * One server's answer or a clear error: no case is wrong, and the refused ones are exactly those pinned.
 * {@code -Dcases=REGEX} runs those whose {@code case/protocol} it is found in.
 */
class DifferentialIT {
    private static final Path DATA = Path.of("src/test/resources/differential");
    private static final Path REFUSED = DATA.resolve("refused.txt");
    private static final boolean PINNING = Boolean.getBoolean("shardline.pin");
    private static final Pattern CHOSEN = Pattern.compile(PINNING ? "" : System.getProperty("cases", ""));
    private static final PinnedRefusals SEEN = new PinnedRefusals();

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private final Properties knownDifferences = new Properties();
    private final PinnedRefusals pinned = PinnedRefusals.read(REFUSED);

    DifferentialIT() throws IOException {
        try (Reader reader = Files.newBufferedReader(DATA.resolve("known-differences.properties"))) {
            knownDifferences.load(reader);
        }
    }

    @TestFactory
    Stream<DynamicTest> theProxyAnswersAsOneServerOrRefuses() throws IOException, SQLException {
        List<Case> cases = Case.readAll(DATA.resolve("cases"));
        assertThat(cases)
                .extracting(Case::id)
                .doesNotHaveDuplicates()
                .containsAll(knownDifferences.stringPropertyNames().stream()
                        .map(key -> key.replaceFirst("/.*", ""))
                        .toList());
        CaseRunner runner = new CaseRunner(cluster.shop().port(), cluster.referenceShop());
        return Stream.of(Protocol.values())
                .flatMap(protocol -> cases.stream()
                        .filter(each ->
                                CHOSEN.matcher(each.id() + "/" + protocol).find())
                        .map(each -> dynamicTest(
                                each.id() + " (" + protocol + ")",
                                () -> check(each.id(), protocol, runner.run(each, protocol)))));
    }

    private void check(String id, Protocol protocol, Verdict verdict) {
        String outcome = id + " (" + protocol + "): " + verdict;
        Product product = cluster.reference().product();
        String onThisProduct =
                knownDifferences.getProperty(id + "/" + product.name().toLowerCase(Locale.ROOT));
        assumeTrue(onThisProduct == null || verdict.equals(Verdict.SAME), onThisProduct);
        String reason = knownDifferences.getProperty(id + "/" + protocol, knownDifferences.getProperty(id));
        if (reason != null) {
            assertThat(verdict)
                    .withFailMessage("%s; take it out of known-differences.properties", outcome)
                    .isInstanceOf(Verdict.Wrong.class);
            abort(id + ": " + reason);
        }
        assertThat(verdict).withFailMessage("%s", outcome).isNotInstanceOf(Verdict.Wrong.class);
        Optional<Integer> code = Optional.empty();
        if (verdict instanceof Verdict.Refused refused) {
            code = Optional.of(refused.code());
            assertThat(refused.code()).withFailMessage("%s", outcome).isNotEqualTo(ErrorCode.INTERNAL.code());
            SEEN.add(id, protocol, refused);
        }
        // The list is pinned on MariaDB. MySQL may need fewer refusals, but no others.
        if (!PINNING && (code.isPresent() || product == Product.MARIADB)) {
            assertThat(code)
                    .withFailMessage("%s; refused.txt says otherwise. If the change is meant, run ./dev pin", outcome)
                    .isEqualTo(pinned.code(id, protocol));
        }
    }

    @AfterAll
    static void pin() throws IOException {
        if (PINNING) {
            SEEN.write(REFUSED);
        }
    }
}
