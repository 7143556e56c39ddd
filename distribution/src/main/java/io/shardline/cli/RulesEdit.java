package io.shardline.cli;

import io.shardline.cli.RulesSubcommand.Named;
import io.shardline.config.ReshardNeededException;
import io.shardline.config.Rollout;
import io.shardline.config.Rules;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesEditor;
import io.shardline.config.RulesException;
import io.shardline.config.RulesView;
import io.shardline.server.admin.Absentees;
import io.shardline.server.control.Rehearsal;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;

/** One replacement of the rules: show, check, write, wait. It builds on what the store held when it began. */
final class RulesEdit {
    private final RulesEditor editor;
    private final PrintWriter out;
    private final PrintWriter err;
    private final RulesDocument stored;

    RulesEdit(RulesEditor editor, PrintWriter out, PrintWriter err) {
        this.editor = editor;
        this.out = out;
        this.err = err;
        this.stored = editor.stored();
    }

    RulesDocument stored() {
        return stored;
    }

    /**
     * Returns the exit status.
     *
     * @param command for the history
     * @param remedy what to say if rows would have to move
     */
    int run(Named next, RulesWriteOptions options, String command, String remedy) throws InterruptedException {
        if (options.ifVersion != null && options.ifVersion != stored.version()) {
            throw new RulesException(editor.location() + " holds version " + stored.version() + ", not "
                    + options.ifVersion + ", so nothing was written; see 'shardline rules history'");
        }
        Optional<RulesDocument.Text> before = editor.findInForce();
        Rehearsal rehearsal = rehearse(next, remedy);
        if (options.dryRun) {
            out.println("The rules fit the servers. Nothing was written: this was a dry run.");
            return ExitCode.OK;
        }
        String yaml = next.document().text().yaml();
        boolean unchanged = stored instanceof RulesDocument.Text text
                && text.yaml().equals(yaml)
                && editor.proxies().stream().allMatch(proxy -> proxy.rejection() == null);
        long version = unchanged
                ? stored.version()
                : editor.write(stored, yaml, command).version();
        out.println((unchanged ? "It is already stored as version " : "Wrote version ") + version + " of "
                + editor.location() + ".");
        RulesDocument.Text written = new RulesDocument.Text(version, yaml);
        long deadline = System.nanoTime() + options.timeout.toNanos();
        Rollout rollout = editor.await(version, options.timeout);
        Absentees absentees = Absentees.await(
                rehearsal.serversUp(),
                rollout.names(),
                written,
                editor.history(),
                rollout.isComplete() ? deadline : System.nanoTime());
        absentees.notes().forEach(note -> out.println("Not waited for: " + note + "."));
        int running = rollout.running().size() + absentees.running();
        List<String> problems = Stream.concat(rollout.problems().stream(), absentees.problems().stream())
                .toList();
        if (problems.isEmpty()) {
            out.println(success(rollout, running));
            return ExitCode.OK;
        }
        err.println("shardline: version " + version + " runs on " + running + " of " + (running + problems.size())
                + " proxies:");
        problems.forEach(problem -> err.println("  " + problem));
        if (rollout.isRejectedByAll()
                && before.isPresent()
                && !before.get().yaml().equals(yaml)) {
            withdraw(written, before.get(), options);
        }
        return ExitCode.SOFTWARE;
    }

    /** Proxies try a rejected edit again and again, so one that has failed must not be left to take effect later. */
    private void withdraw(RulesDocument.Text rejected, RulesDocument.Text before, RulesWriteOptions options)
            throws InterruptedException {
        long version = editor.write(rejected, before.yaml(), "rules rollback to " + before.version())
                .version();
        editor.await(version, options.timeout);
        err.println("The rules of version " + before.version() + " are stored again, as version " + version + ".");
    }

    private static String success(Rollout rollout, int proxies) {
        if (proxies == 0) {
            return "No proxy is running on this store; the next to start will load it.";
        }
        long later = rollout.running().stream()
                .filter(proxy -> proxy.version() > rollout.version())
                .count();
        return (proxies == 1 ? "The one proxy runs it" : "All " + proxies + " proxies run it")
                + (later == 0 ? "." : ", or a later edit; see 'shardline rules history'.");
    }

    /** Prints what would change, and throws if a proxy would refuse the new rules. */
    Rehearsal rehearse(Named next, String remedy) {
        next.parse();
        printChanges(out, editor.findInForce().map(Named::version).orElse(null), next);
        try {
            // A proxy goes by what was accepted, whatever has been stored since.
            Rehearsal rehearsal = Rehearsal.run(
                    next.document(),
                    editor.accepted().map(this::parseIfPossible).orElse(null),
                    System.getenv());
            rehearsal.effects().forEach(effect -> out.println("On the servers: " + effect));
            return rehearsal;
        } catch (ReshardNeededException e) {
            throw new RulesException(e.getMessage() + "\nNothing was written. " + remedy, e);
        } catch (RulesException e) {
            throw new RulesException(e.getMessage() + "\nNothing was written.", e);
        }
    }

    private @Nullable Rules parseIfPossible(RulesDocument.Text accepted) {
        try {
            return Named.version(accepted).parse();
        } catch (RulesException e) {
            err.println("shardline: the checks that compare with the rules in force are left to the proxies: "
                    + e.getMessage());
            return null;
        }
    }

    /** Old rules that are not valid count as none. */
    static void printChanges(PrintWriter out, @Nullable Named before, Named after) {
        RulesView view = after.view();
        String from = "no rules";
        List<String> changes = view.contents();
        try {
            if (before != null) {
                changes = view.changesSince(before.view());
                from = before.name();
            }
        } catch (RulesException invalid) {
            out.println("The old rules are not valid: " + invalid.getMessage());
        }
        out.printf(changes.isEmpty() ? "No changes from %s to %s.%n" : "Changes from %s to %s:%n", from, after.name());
        changes.forEach(change -> out.println("  " + change));
    }
}
