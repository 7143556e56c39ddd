package io.shardline.migration.reshard;

import io.shardline.catalog.Dialer;
import io.shardline.catalog.Relocation;
import io.shardline.catalog.SourceTable;
import io.shardline.catalog.move.Wish;
import io.shardline.config.Rules;
import io.shardline.config.RulesEditor;
import io.shardline.migration.table.ConnectionGuard;
import io.shardline.migration.table.ServerPools;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The commands. Each goes on from wherever the servers' records say that things stand, so it can be repeated after any
 * failure. They throw {@link ReshardException} or {@link RulesException} for what the operator can mend.
 */
public final class Resharding {
    private static final Duration STOP_WAIT = Duration.ofMinutes(2);

    private final Runner runner;
    private final Console console;

    /** @param environment has the variables that the rules name */
    public Resharding(RulesEditor editor, Map<String, String> environment, Console console) {
        this.runner = new Runner(editor, environment, console);
        this.console = console;
    }

    /** Prints what a move would do and checks the servers for it. False if nothing would move. */
    public boolean plan(Destination destination, boolean offline) throws SQLException {
        Situation situation = runner.look();
        if (situation.open() != null) {
            throw Advice.inTheWay(situation.open(), console);
        }
        Rules to = runner.parse(text(destination, situation));
        try (ServerPools servers = ServerPools.of(ConnectionGuard.NONE, situation.rules(), to);
                Relocation relocation = relocate(situation, to, destination, servers, Dialer.DIRECT)) {
            boolean moves = foresee(relocation, servers, offline);
            if (moves) {
                console.say("The preflight checks have passed. Nothing was changed.");
            }
            return moves;
        }
    }

    private static String text(Destination destination, Situation situation) {
        return destination.rules() == null
                ? situation.text()
                : destination.rules().yaml();
    }

    private static Relocation relocate(
            Situation situation, Rules to, Destination destination, ServerPools servers, Dialer dialer)
            throws SQLException {
        Set<SourceTable> sources = new LinkedHashSet<>();
        for (SourcePattern pattern : destination.sources()) {
            sources.addAll(pattern.resolve(situation.rules(), to, servers));
        }
        return Relocation.plan(situation.rules(), to, List.copyOf(sources), dialer);
    }

    private boolean foresee(Relocation relocation, ServerPools servers, boolean offline) throws SQLException {
        if (relocation.tables().isEmpty()) {
            console.say("No rows have to move, and every global index is complete.");
            return false;
        }
        Forecast forecast = new Forecast(relocation, servers);
        console.say(forecast.describe());
        forecast.requireFeasible(offline);
        return true;
    }

    /** Begins a move or goes on with it, up to and including a step. False if nothing moves, so that it is a plain edit. */
    public boolean run(Destination destination, Step last, Conduct conduct) throws SQLException, InterruptedException {
        Situation situation = runner.look();
        Situation.Open open = situation.open();
        Rules to = runner.parse(text(destination, situation));
        if (open != null && destination.rules() != null && (open.isBeingCancelled() || !leadsTo(open, to))) {
            clearTheWay(open, to, last, conduct);
        }
        return runner.exclusively(List.of(to), post -> {
            Situation.Open found = post.situation().open();
            if (found == null) {
                return begin(post, destination, last, conduct);
            }
            if (destination.rules() != null && !leadsTo(found, to)) {
                throw Advice.inTheWay(found, console);
            }
            Steering.goOn(post, found, last, null, conduct);
            return true;
        });
    }

    /** Ends the move that is open, where that gives up nothing which the operator may still want. */
    private void clearTheWay(Situation.Open open, Rules to, Step last, Conduct conduct)
            throws SQLException, InterruptedException {
        if (open.isBeingCancelled()) {
            cancel();
        } else if (!open.isCommitted()) {
            throw Advice.inTheWay(open, console);
        } else if (open.isRollback() || Notes.of(open.move()).finishing()) {
            finish();
        } else if (last == Step.CUTOVER
                && to.databases().equals(open.from().databases())
                && !to.databases().equals(open.to().databases())) {
            console.say("This is the layout from before the last reshard, whose old tables are still there.");
            rollback(conduct);
        }
    }

    private boolean leadsTo(Situation.Open open, Rules rules) {
        return rules.equals(open.to())
                || rules.equals(runner.parse(open.move().plan().toRules()));
    }

    private boolean begin(Runner.Post post, Destination destination, Step last, Conduct conduct)
            throws SQLException, InterruptedException {
        String text = text(destination, post.situation());
        try (Relocation relocation =
                relocate(post.situation(), runner.parse(text), destination, post.servers(), post.lease())) {
            if (!foresee(relocation, post.servers(), conduct.offline())) {
                return false;
            }
            Job.begin(post, relocation, text, Notes.of(conduct), false).advance(last, conduct);
        }
        Advice.give(runner.look(), console);
        return true;
    }

    public Steering steering() {
        return new Steering(runner, console);
    }

    public void cancel() throws SQLException, InterruptedException {
        Situation.Open open = runner.look().open();
        if (open == null) {
            console.say("No reshard is under way, so there is nothing to cancel.");
            return;
        }
        if (!open.isCommitted()) {
            // First what needs only the record's own server: clients must not wait for one that is down.
            open.write(book -> {
                book.wish(Wish.CANCEL);
                book.setWritesStopped(false);
            });
            runner.awaitIdle(STOP_WAIT);
        }
        runner.exclusively(List.of(), post -> {
            Situation.Open found = post.situation().open();
            if (found != null && found.move().plan().equals(open.move().plan())) {
                try (Relocation relocation = Job.relocationOf(post, found)) {
                    Job job = Job.resume(post, found, relocation);
                    if (job.settle()) {
                        throw Advice.inTheWay(
                                Objects.requireNonNull(runner.look().open()), console);
                    }
                    job.cancel();
                }
            }
            return true;
        });
        console.say("The " + open.kind() + " is cancelled, and the rules in force stay.");
    }

    public void rollback(Conduct conduct) throws SQLException, InterruptedException {
        Situation situation = runner.look();
        Situation.Open open = situation.open();
        if (open == null && situation.rolledBack()) {
            console.say("The last reshard has been rolled back already.");
        } else if (open == null) {
            throw new ReshardException(
                    "there is nothing to roll back, since no reshard keeps its old tables; to change the layout, run '"
                            + console.command("run") + " --to FILE'");
        } else if (!open.isRollback()
                && !open.isCommitted()
                && !open.move().phase().isCutover()) {
            console.say("The reshard has not cut over, so it only has to be cancelled.");
            cancel();
        } else {
            runner.exclusively(List.of(), post -> reverse(post, conduct));
        }
    }

    private boolean reverse(Runner.Post post, Conduct conduct) throws SQLException, InterruptedException {
        Situation.Open open = post.requireOpen();
        if (open.isRollback()) {
            Steering.goOn(post, open, Step.CUTOVER, null, conduct);
            return true;
        }
        Notes forward = Notes.of(open.move());
        if (forward.finishing()) {
            throw new ReshardException(
                    "the old tables are being dropped; complete that with '" + console.command("finish") + "'");
        }
        try (Relocation done = Job.relocationOf(post, open)) {
            Job job = Job.resume(post, open, done);
            if (!job.settle()) {
                job.cancel();
                console.say("The reshard had not cut over, and is cancelled.");
                return true;
            }
            job.publish();
            try (Relocation back = done.reversed()) {
                boolean offline = conduct.offline() || forward.offline();
                new Forecast(back, post.servers()).requireFeasible(offline);
                Notes notes = new Notes(
                        offline,
                        conduct.limits().over(forward.throttle()),
                        null,
                        back.shadowsHoldRows() ? forward.mark() : null,
                        false);
                Job.begin(post.seeing(runner.look()), back, open.fromText(), notes, true)
                        .advance(Step.CUTOVER, conduct);
            }
        }
        Advice.give(runner.look(), console);
        return true;
    }

    public void finish() throws SQLException, InterruptedException {
        runner.exclusively(List.of(), post -> {
            Situation.Open open = post.situation().open();
            if (open == null) {
                console.say("No reshard keeps old tables, so there is nothing to finish.");
                return true;
            }
            if (!open.isCommitted()) {
                throw Advice.inTheWay(open, console);
            }
            try (Relocation relocation = Job.relocationOf(post, open)) {
                Job job = Job.resume(post, open, relocation);
                job.settle();
                job.finish();
            }
            console.say("The reshard is finished.");
            return true;
        });
    }
}
