package io.shardline.it.random;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.shardline.it.differential.Comparison;
import io.shardline.it.differential.Protocol;
import io.shardline.it.differential.Request;
import io.shardline.it.differential.Verdict;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** One world, set up behind the proxy and on the reference. It plays episodes on both, and puts the rows back. */
final class Arena implements AutoCloseable {
    private static final int LOOKUPS = 3;

    private final TestCluster cluster;
    private final World world;
    private final WireClient proxy;
    private WireClient reference;
    private final List<WireClient> primaries = new ArrayList<>();
    private final Map<String, Table> loaded = new HashMap<>();
    private final Map<String, Reply.Rows> contents = new HashMap<>();

    /** @param disagreement the settings under which the reference itself answers as the proxy does, if any */
    record Outcome(List<Exchange> exchanges, Optional<Difference> difference, Optional<String> disagreement) {}

    Arena(TestCluster cluster, int proxyPort, World world) throws IOException {
        this.cluster = cluster;
        this.world = world;
        cluster.reference().execute("CREATE SCHEMA " + world.database());
        proxy = new WireClient(proxyPort, TestCluster.APP, world.database());
        reference = connectToReference();
        for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
            primaries.add(new WireClient(server.port(), DatabaseServer.ADMIN, ""));
            require(Iterables.getLast(primaries), Session.DEFAULTS);
        }
        require(proxy, Session.DEFAULTS);
        for (Table table : world.tables()) {
            onBoth(table.create());
            load(table);
        }
        for (World.View view : world.views()) {
            assertThat(Comparison.judge(proxy.query(view.create()), reference.query(view.create()), false))
                    .as("seed %d: %s", world.seed(), view.create())
                    .isEqualTo(Verdict.SAME);
        }
    }

    private WireClient connectToReference() throws IOException {
        WireClient client = new WireClient(cluster.reference().port(), DatabaseServer.ADMIN, world.database());
        require(client, Session.DEFAULTS);
        return client;
    }

    /** Gives a table these rows, for this episode and the later ones. */
    void load(Table table) throws IOException {
        loaded.put(table.name(), table);
        refill(proxy, table.name());
        refill(reference, table.name());
        contents.put(table.name(), (Reply.Rows) reference.query(new Episode.Audit(table).sql()));
    }

    /** Empty if the reference crashed, on this episode or another world's, and so has no answer to compare with. */
    Optional<Outcome> play(Episode episode) throws IOException {
        try {
            return Optional.of(compare(episode));
        } catch (IOException e) {
            if (e instanceof SocketTimeoutException || referenceAnswers()) {
                throw e;
            }
            restartReference();
            for (Table table : episode.written()) {
                load(loaded.get(table.name()));
            }
            return Optional.empty();
        }
    }

    private boolean referenceAnswers() {
        try {
            return reference.query("DO 0") instanceof Reply.Ok;
        } catch (IOException e) {
            return false;
        }
    }

    private void restartReference() throws IOException {
        reference.close();
        synchronized (cluster) {
            try {
                reference = connectToReference();
            } catch (IOException stillDown) {
                cluster.reference().kill();
                cluster.reference().start();
                reference = connectToReference();
            }
        }
    }

    private Outcome compare(Episode episode) throws IOException {
        List<Exchange> exchanges = rehearse(episode);
        List<Reply> replies = new ArrayList<>();
        for (Exchange exchange : exchanges) {
            replies.add(exchange.request().send(proxy));
        }
        Optional<Difference> difference = firstDifference(exchanges, replies);
        Optional<String> disagreement =
                difference.isPresent() ? secondOpinion(episode, exchanges, replies) : Optional.empty();
        for (Table table : episode.written()) {
            Exchange audit = lastAudit(exchanges, table);
            if (difference.isEmpty() && table.rule().equals(Table.BROADCAST)) {
                difference = differentCopy(table, audit);
            }
            if (difference.isPresent()
                    || !audit.judge(contents.get(table.name())).equals(Verdict.SAME)) {
                refill(proxy, table.name());
                refill(reference, table.name());
            }
        }
        return new Outcome(exchanges, difference, disagreement);
    }

    /** Runs the episode on the reference, which decides the requests: it cannot prepare everything. */
    private List<Exchange> rehearse(Episode episode) throws IOException {
        List<Exchange> exchanges = new ArrayList<>();
        for (Episode.Step step : episode.steps()) {
            boolean generated = step instanceof Episode.Read || step instanceof Episode.Write;
            Protocol.Sent sent =
                    (generated ? episode.protocol() : Protocol.TEXT).send(step.sql(), true, false, reference);
            exchanges.add(new Exchange(step, sent.request(), sent.reply()));
            if (step instanceof Episode.Audit audit && sent.reply() instanceof Reply.Rows rows) {
                for (String lookup : lookups(audit.table(), rows)) {
                    exchanges.add(new Exchange(step, new Request.Text(lookup), reference.query(lookup)));
                }
            }
        }
        return exchanges;
    }

    private List<String> lookups(Table table, Reply.Rows now) {
        return now.rows().stream()
                .filter(row -> !contents.get(table.name()).rows().contains(row))
                .limit(LOOKUPS)
                .flatMap(row -> table.lookups().stream().map(columns -> table.lookup(columns, row)))
                .distinct()
                .toList();
    }

    private static Optional<Difference> firstDifference(List<Exchange> exchanges, List<Reply> replies) {
        return IntStream.range(0, exchanges.size())
                .mapToObj(i -> new Difference(exchanges.get(i), exchanges.get(i).judge(replies.get(i))))
                .filter(difference -> !difference.verdict().equals(Verdict.SAME))
                .findFirst();
    }

    /** Asks the reference to plan otherwise, each time from the rows that the episode started with. */
    private Optional<String> secondOpinion(Episode episode, List<Exchange> exchanges, List<Reply> replies)
            throws IOException {
        for (OtherPlan plan : OtherPlan.all(cluster.reference().product(), world)) {
            for (Table table : episode.written()) {
                refill(reference, table.name());
            }
            if (firstDifference(plan.replay(exchanges, reference), replies).isEmpty()) {
                return Optional.of(plan.toString());
            }
        }
        return Optional.empty();
    }

    private static Exchange lastAudit(List<Exchange> exchanges, Table table) {
        Request audit = new Request.Text(new Episode.Audit(table).sql());
        return Lists.reverse(exchanges).stream()
                .filter(exchange -> exchange.request().equals(audit))
                .findFirst()
                .orElseThrow();
    }

    private Optional<Difference> differentCopy(Table table, Exchange audit) throws IOException {
        Exchange wanted = audit.repeat(reference);
        for (int shard = 0; shard < World.SHARDS; shard++) {
            String query = "SELECT * FROM " + world.schema(shard) + "." + table.name();
            Verdict verdict = wanted.judge(primaries.get(shard / 2).query(query));
            if (!verdict.equals(Verdict.SAME)) {
                return Optional.of(
                        new Difference(new Exchange(audit.step(), new Request.Text(query), wanted.wanted()), verdict));
            }
        }
        return Optional.empty();
    }

    private void refill(WireClient side, String table) throws IOException {
        require(side, "DELETE FROM " + table);
        for (String insert : loaded.get(table).fill()) {
            require(side, insert);
        }
    }

    private void onBoth(String sql) throws IOException {
        require(reference, sql);
        require(proxy, sql);
    }

    static void require(WireClient side, String sql) throws IOException {
        if (side.query(sql) instanceof Reply.Failure failure) {
            throw new IOException(failure + " from " + sql);
        }
    }

    @Override
    public void close() throws IOException {
        for (WireClient client : Iterables.concat(primaries, List.of(proxy, reference))) {
            client.close();
        }
    }
}
