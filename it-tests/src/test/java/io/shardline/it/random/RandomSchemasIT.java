package io.shardline.it.random;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.IntMath;
import com.google.common.primitives.Ints;
import io.shardline.it.harness.AutumnZone;
import io.shardline.it.harness.TestCluster;
import io.shardline.local.Shop;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random statements on random schemas do what they do on one server; a refusal fails too. {@code -Dstatements=N} and
 * {@code -Dseed=S} choose the run. The first {@code -Dshrink=N} differences of each kind that {@code -Dkinds=REGEX} is
 * found in get a reproduction.
 */
class RandomSchemasIT {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int STATEMENTS = Integer.getInteger("statements", 2000);
    private static final int SHRUNK_OF_A_KIND = Integer.getInteger("shrink", 3);
    private static final Pattern SHRUNK_KINDS = Pattern.compile(System.getProperty("kinds", ""));
    private static final int WORLDS_AT_ONCE = 4;
    private static final int PER_WORLD = Ints.constrainToRange(STATEMENTS / 4, 1, 2500);
    private static final Report REPORT = new Report();

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    static LongStream seeds() {
        int rounds = IntMath.divide(STATEMENTS, PER_WORLD * WORLDS_AT_ONCE, RoundingMode.CEILING);
        return LongStream.range(0, rounds).map(round -> SEED + round * WORLDS_AT_ONCE);
    }

    @BeforeEach
    void addZone() {
        AutumnZone.add(cluster);
    }

    @AfterEach
    void endRound() {
        System.out.println(REPORT.progress());
        AutumnZone.remove(cluster);
    }

    @AfterAll
    static void summarise() {
        System.out.println("seed " + SEED + ": " + REPORT);
        assertThat(REPORT.effectiveShare())
                .as("the share of statements that gave or changed rows")
                .isGreaterThan(0.5);
    }

    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    @ParameterizedTest(name = "worlds from seed {0}")
    @MethodSource("seeds")
    void theProxyAnswersAsOneServer(long seed) throws InterruptedException, ExecutionException {
        List<World> worlds = LongStream.range(seed, seed + WORLDS_AT_ONCE)
                .mapToObj(World::random)
                .toList();
        String shop = Shop.rules().replace(", databases: [shop]", "");
        String databases = worlds.stream().map(World::rules).collect(Collectors.joining());
        int port = cluster.proxy(
                        shop.substring(0, shop.indexOf("\ndatabases:")) + "\ndatabases:\n" + databases.indent(2))
                .port();

        List<Callable<List<String>>> runs = worlds.stream()
                .<Callable<List<String>>>map(world -> () -> run(world, port))
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(WORLDS_AT_ONCE);
        Set<String> kinds = new TreeSet<>();
        try {
            for (Future<List<String>> run : threads.invokeAll(runs)) {
                kinds.addAll(run.get());
            }
        } finally {
            threads.shutdownNow();
        }
        assertThat(kinds)
                .withFailMessage("%d kinds of differences; the output has reproductions", kinds.size())
                .isEmpty();
    }

    /** Returns the kinds of the differences. */
    private List<String> run(World world, int port) throws IOException {
        List<String> kinds = new ArrayList<>();
        SplittableRandom random = new SplittableRandom(world.seed()).split();
        try (Arena arena = new Arena(cluster, port, world)) {
            for (long sent = 0; sent < PER_WORLD; ) {
                // A source of its own, so that a change to the generator alters only the episodes that it concerns.
                Dice dice = new Dice(random.split());
                Episode episode = Episode.random(dice, world);
                sent += episode.statements();
                String where = "seed " + world.seed() + ", statement " + sent;
                try {
                    play(arena, world, episode, dice.lastRoll(), where).ifPresent(kinds::add);
                } catch (IOException e) {
                    throw new IOException(where + ":\n" + world.placement(world.tables()) + episode.script(), e);
                }
            }
        }
        return kinds;
    }

    private static Optional<String> play(Arena arena, World world, Episode episode, Roll roll, String where)
            throws IOException {
        Arena.Outcome outcome = arena.play(episode).orElse(null);
        if (outcome == null) {
            REPORT.note("episodes lost to a crash of the reference");
            System.out.println("--- " + where + ": the reference crashed during\n" + episode.script());
            return Optional.empty();
        }
        REPORT.count(episode, outcome);
        if (outcome.difference().isEmpty()) {
            return Optional.empty();
        }
        Difference difference = outcome.difference().get();
        if (outcome.disagreement().isPresent()) {
            System.out.println("--- " + where + ": the reference gives the proxy's answer only with "
                    + outcome.disagreement().get() + "\n"
                    + difference.exchange().request() + "\n-- " + difference.verdict());
            return Optional.empty();
        }
        if (REPORT.add(difference) <= SHRUNK_OF_A_KIND
                && SHRUNK_KINDS.matcher(difference.kind()).find()) {
            System.out.println("=== " + where + ": " + difference.kind() + "\n"
                    + new Shrinker(arena, world, roll, difference).reproduction());
        }
        return Optional.of(difference.kind());
    }
}
