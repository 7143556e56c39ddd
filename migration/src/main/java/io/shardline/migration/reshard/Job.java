package io.shardline.migration.reshard;

import io.shardline.catalog.Relocation;
import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.MovePlan;
import io.shardline.catalog.move.MovingTable;
import io.shardline.catalog.move.Phase;
import io.shardline.catalog.move.Wish;
import io.shardline.config.Rollout;
import io.shardline.config.Rules;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesEditor;
import io.shardline.config.RulesException;
import io.shardline.config.RulesMerge;
import io.shardline.migration.copy.FlowException;
import io.shardline.migration.cutover.Cutover;
import io.shardline.migration.table.UnfitDataException;
import java.sql.SQLException;
import java.time.Duration;

/** A move that a runner has taken up: its beginning, and the ways in which it ends. {@link Passage} is its middle. */
final class Job {
    private static final Duration ROLLOUT_WAIT = Duration.ofSeconds(30);
    private static final long POLL_MILLIS = 200;

    private final Runner.Post post;
    private final Console console;
    private final MoveBook book;
    private final Relocation relocation;

    private Job(Runner.Post post, MoveBook book, Relocation relocation) {
        this.post = post;
        this.console = post.console();
        this.book = book;
        this.relocation = relocation;
    }

    /** Records a move. The relocation leads from the rules in force. */
    static Job begin(Runner.Post post, Relocation relocation, String toText, Notes notes, boolean rollback)
            throws SQLException {
        Rules from = post.situation().rules();
        Rules to = post.runner().parse(toText);
        MovePlan plan = new MovePlan(
                relocation.generation(),
                MoveBook.homeFor(from, to),
                post.situation().text(),
                toText,
                relocation.tables().stream()
                        .map(move -> new MovingTable(move.database(), move.table()))
                        .toList(),
                rollback);
        MoveBook book = new MoveBook(plan, from, to, post.servers()::connect);
        relocation.storePlan();
        book.begin(notes.text());
        post.runner().takeUp(book);
        return new Job(post, book, relocation);
    }

    static Relocation relocationOf(Runner.Post post, Situation.Open open) throws SQLException {
        return Relocation.open(open.from(), open.to(), open.move().plan().generation(), post.lease());
    }

    static Job resume(Runner.Post post, Situation.Open open, Relocation relocation) throws SQLException {
        MoveBook book = open.book(post.servers());
        post.runner().takeUp(book);
        return new Job(post, book, relocation);
    }

    /** Completes or undoes a cutover that was left half way, and gives whether the new rules are live. */
    boolean settle() throws SQLException, InterruptedException {
        try (Cutover cutover = idleCutover()) {
            cutover.settle();
        }
        return book.read().phase().isCommitted();
    }

    private Cutover idleCutover() {
        return new Cutover(book, relocation, () -> {});
    }

    /** Does what is left of the steps up to this one. After the last, the new rules are live and stored. */
    void advance(Step last, Conduct conduct) throws SQLException, InterruptedException {
        try {
            if (!settle()) {
                new Passage(post, book, relocation, conduct).advance(last);
            }
            if (book.read().phase().isCommitted()) {
                publish();
                if (book.plan().rollback()
                        || onlyBuildsIndexes()
                        || Notes.of(book.read()).finishing()) {
                    finish();
                }
            }
        } catch (Oversight.Cancelled e) {
            cancel();
            throw new ReshardException("the reshard was cancelled, so the rules in force stay", e);
        } catch (ReshardException | FlowException | UnfitDataException | RulesException e) {
            throw giveUp(e);
        } catch (SQLException e) {
            if (Runner.mayPass(e)) {
                throw e;
            }
            throw giveUp(e);
        }
    }

    /** Then there is nothing to roll back to that an edit of the rules could not bring about. */
    private boolean onlyBuildsIndexes() {
        return relocation.tables().stream()
                        .allMatch(table ->
                                table.sources().isEmpty() && table.targets().isEmpty())
                && relocation.tables().stream()
                        .anyMatch(table -> !table.indexes().isEmpty())
                && relocation
                        .before()
                        .rules()
                        .servers()
                        .keySet()
                        .equals(relocation.after().rules().servers().keySet());
    }

    private ReshardException giveUp(Exception failure) throws SQLException {
        // What a runner meets after losing its lease says nothing about the move.
        post.lease().require();
        book.fail(String.valueOf(failure.getMessage()));
        if (book.read().phase().isCommitted()) {
            return new ReshardException(
                    failure.getMessage() + "\nThe cutover is done. Mend that, and run the command again.", failure);
        }
        book.setWritesStopped(false);
        return new ReshardException(
                failure.getMessage() + "\nThe rules in force stay, and clients are not affected. Mend that and run the"
                        + " command again, or give up with '" + console.command("cancel") + "'.",
                failure);
    }

    /** The proxies run the new rules from the record already; this gives them to their store. */
    void publish() throws SQLException, InterruptedException {
        RulesEditor editor = post.runner().editor();
        // In this order, a runner that has been replaced fails to read the record, or else to swap what is stored.
        RulesDocument stored = editor.stored();
        if (book.read().state().published()) {
            return;
        }
        console.say("Publishing the rules to " + editor.location());
        String merged = RulesMerge.merge(
                book.plan().fromRules(), editor.inForce().yaml(), book.plan().toRules());
        boolean present =
                stored instanceof RulesDocument.Text text && text.yaml().equals(merged);
        long version = present
                ? stored.version()
                : editor.write(stored, merged, "reshard").version();
        long deadline = System.nanoTime() + ROLLOUT_WAIT.toNanos();
        Rollout rollout = editor.await(version, ROLLOUT_WAIT);
        // Rules that were stored too early stay rejected until each proxy tries them again.
        while (!rollout.rejecting().isEmpty() && System.nanoTime() - deadline < 0) {
            Thread.sleep(POLL_MILLIS);
            rollout = editor.await(version, Duration.ZERO);
        }
        if (!rollout.rejecting().isEmpty()) {
            throw new ReshardException(String.join("\n", rollout.problems()));
        }
        book.markPublished();
        rollout.problems().forEach(problem -> console.say("Warning: " + problem + ". It cannot use the old tables."));
        console.say("The " + (book.plan().rollback() ? "old" : "new") + " rules are live, as version " + version + ".");
    }

    /** For a move that is settled and not committed. The record ends last, so that the next runner completes this. */
    void cancel() throws SQLException {
        book.wish(Wish.CANCEL);
        book.setWritesStopped(false);
        book.enter(Phase.PREPARING);
        console.say("Dropping the shadow tables");
        Passage.discardFlow(post.servers(), book);
        relocation.dropShadows();
        requireEnded(book.cancel());
    }

    /** For a move that is settled and committed. */
    void finish() throws SQLException, InterruptedException {
        publish();
        Notes.edit(book, Notes::beingFinished);
        console.say("Dropping the tables that are out of service");
        try (Cutover cutover = idleCutover()) {
            cutover.awaitDecisions();
        }
        Passage.discardFlow(post.servers(), book);
        relocation.dropOld();
        requireEnded(book.finish());
    }

    private void requireEnded(boolean recorded) throws SQLException {
        if (!recorded) {
            throw new SQLException(
                    "the move cannot end, since it is " + book.read().phase());
        }
    }
}
