package io.shardline.migration.reshard;

import io.shardline.catalog.Relocation;
import io.shardline.catalog.move.Wish;
import java.sql.SQLException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that watch and direct a move under way, whether or not a runner is at work on it. */
public final class Steering {
    private final Runner runner;
    private final Console console;

    Steering(Runner runner, Console console) {
        this.runner = runner;
        this.console = console;
    }

    public void status() throws SQLException {
        console.say(Status.describe(runner.look(), console));
    }

    public void pause() throws SQLException {
        Situation.Open open = beforeCutover("pause");
        open.write(book -> book.wish(Wish.PAUSE));
        // The commit point may have passed meanwhile. From here on it cannot.
        beforeCutover("pause");
        console.say("The " + open.kind() + " is paused until '" + console.command("resume") + "'.");
    }

    public void throttle(Limits limits) throws SQLException {
        Situation.Open open = beforeCutover("throttle");
        open.write(book -> Notes.edit(book, notes -> notes.limitedBy(limits)));
        console.say("The throttle is now: "
                + Status.describe(Notes.of(open.move()).limitedBy(limits).throttle()));
    }

    /** Has the runner that is at work go on, or becomes the runner. */
    public void resume(Conduct conduct) throws SQLException, InterruptedException {
        Situation.Open open = underWay("resume");
        if (open.busy()) {
            direct(open, null, conduct.limits());
            console.say("Process " + open.move().runner() + " goes on.");
        } else {
            become(null, conduct);
        }
    }

    /** The same, but the runner stays at this percentage of the reads. */
    public void shift(int share, Conduct conduct) throws SQLException, InterruptedException {
        Situation.Open open = beforeCutover("shift");
        if (open.busy()) {
            direct(open, share, conduct.limits());
            console.say(
                    "Process " + open.move().runner() + " will keep " + share + "% of the reads on the new layout.");
        } else {
            become(share, conduct);
        }
    }

    /** Returns once the cutover is done, by this process or by a runner that has stayed at a share of the reads. */
    public void cutOver(Conduct conduct) throws SQLException, InterruptedException {
        Situation.Open open = underWay("cut over");
        if (open.busy() && Notes.of(open.move()).heldShare() != null) {
            direct(open, null, conduct.limits());
            runner.awaitIdle(ChronoUnit.FOREVER.getDuration());
        }
        become(null, conduct);
    }

    private void become(@Nullable Integer heldShare, Conduct conduct) throws SQLException, InterruptedException {
        runner.exclusively(List.of(), post -> {
            goOn(post, post.requireOpen(), Step.CUTOVER, heldShare, conduct);
            return true;
        });
    }

    /** Takes the move up, and runs it up to and including a step. */
    static void goOn(Runner.Post post, Situation.Open open, Step last, @Nullable Integer heldShare, Conduct conduct)
            throws SQLException, InterruptedException {
        Console console = post.console();
        if (!post.repeated() && !open.isCommitted()) {
            if (conduct.offline() && !Notes.of(open.move()).offline()) {
                throw new ReshardException(
                        "this " + open.kind() + " was begun without --offline; go on without it, or run '"
                                + console.command("cancel") + "' first");
            }
            console.say("Going on with the " + open.kind() + " that is under way");
            direct(open, heldShare, conduct.limits());
        }
        try (Relocation relocation = Job.relocationOf(post, open)) {
            Job.resume(post, open, relocation).advance(last, conduct);
        }
        Advice.give(post.runner().look(), console);
    }

    /** Also ends a pause. */
    private static void direct(Situation.Open open, @Nullable Integer heldShare, Limits limits) throws SQLException {
        open.write(book -> {
            Notes.edit(book, notes -> notes.limitedBy(limits).holdingAt(heldShare));
            if (open.move().wish() == Wish.PAUSE) {
                book.wish(Wish.RUN);
            }
        });
    }

    private Situation.Open underWay(String verb) throws SQLException {
        Situation.Open open = runner.look().open();
        if (open == null) {
            throw new ReshardException("there is nothing to " + verb + ", since no reshard is under way");
        }
        if (open.isBeingCancelled()) {
            throw new ReshardException("the " + open.kind() + " is being cancelled; complete that with '"
                    + console.command("cancel") + "'");
        }
        return open;
    }

    private Situation.Open beforeCutover(String verb) throws SQLException {
        Situation.Open open = underWay(verb);
        if (open.isCommitted()) {
            throw new ReshardException("there is nothing to " + verb + ", since the cutover is done");
        }
        return open;
    }
}
