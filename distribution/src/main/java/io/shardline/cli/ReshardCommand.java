package io.shardline.cli;

import io.shardline.catalog.UnreachableException;
import io.shardline.config.RulesEditor;
import io.shardline.migration.reshard.Console;
import io.shardline.migration.reshard.ReshardException;
import io.shardline.migration.reshard.Resharding;
import io.shardline.migration.reshard.Step;
import io.shardline.migration.table.UnfitDataException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "reshard",
        description = {
            "Moves tables to a new layout, or builds their global indexes, while the application runs.",
            "Repeat a command that was interrupted. The variables that the rules name must be set as for the proxies."
        },
        subcommands = {
            ReshardCommand.Plan.class,
            ReshardCommand.Run.class,
            ReshardCommand.Finish.class,
            ReshardCommand.Rollback.class,
            ReshardCommand.Status.class,
            ReshardCommand.Pause.class,
            ReshardCommand.Resume.class,
            ReshardCommand.Throttle.class,
            ReshardCommand.Cancel.class,
            ReshardCommand.Start.class,
            ReshardCommand.Copy.class,
            ReshardCommand.Verify.class,
            ReshardCommand.Shift.class,
            ReshardCommand.Cutover.class
        })
final class ReshardCommand {
    private abstract static class Subcommand extends RulesSubcommand {
        @Override
        public Integer call() throws InterruptedException {
            try (RulesEditor editor = source.editor()) {
                Console console = new Console(out(), Ansi.AUTO.enabled(), source.arguments());
                return call(new Resharding(editor, System.getenv(), console), editor);
            } catch (ReshardException | SQLException | UnreachableException | UnfitDataException e) {
                err().println("shardline: " + e.getMessage());
                return ExitCode.SOFTWARE;
            }
        }

        abstract int call(Resharding resharding, RulesEditor editor) throws SQLException, InterruptedException;

        /** For rules that move nothing. */
        int edit(RulesEditor editor, @Nullable Path file, boolean dryRun) throws InterruptedException {
            if (file == null) {
                return ExitCode.OK;
            }
            RulesWriteOptions options = new RulesWriteOptions();
            options.dryRun = dryRun;
            return new RulesEdit(editor, out(), err())
                    .run(Named.file(file), options, "reshard", "Run this command again.");
        }
    }

    /** One that either succeeds or throws. */
    private abstract static class Plain extends Subcommand {
        @Override
        int call(Resharding resharding, RulesEditor editor) throws SQLException, InterruptedException {
            run(resharding);
            return ExitCode.OK;
        }

        abstract void run(Resharding resharding) throws SQLException, InterruptedException;
    }

    private abstract static class UpTo extends Subcommand {
        private final Step last;

        @Mixin
        private ReshardOptions.Target target = new ReshardOptions.Target();

        @Mixin
        private ReshardOptions.Running running = new ReshardOptions.Running();

        UpTo(Step last) {
            this.last = last;
        }

        @Override
        int call(Resharding resharding, RulesEditor editor) throws SQLException, InterruptedException {
            return resharding.run(target.destination(), last, running.conduct())
                    ? ExitCode.OK
                    : edit(editor, target.file, last != Step.CUTOVER);
        }
    }

    @Command(name = "plan", description = "Shows what would move and checks the servers for it. Changes nothing.")
    static final class Plan extends Subcommand {
        @Mixin
        private ReshardOptions.Target target = new ReshardOptions.Target();

        @Option(names = "--offline", description = ReshardOptions.Running.OFFLINE)
        private boolean offline;

        @Override
        int call(Resharding resharding, RulesEditor editor) throws SQLException, InterruptedException {
            return resharding.plan(target.destination(), offline) ? ExitCode.OK : edit(editor, target.file, true);
        }
    }

    @Command(name = "run", description = "Does every step, and ends once the new rules are live.")
    static final class Run extends UpTo {
        Run() {
            super(Step.CUTOVER);
        }
    }

    @Command(name = "start", description = "Step 1: creates the shadow tables.")
    static final class Start extends UpTo {
        Start() {
            super(Step.START);
        }
    }

    @Command(name = "copy", description = "Step 2: copies the rows, and catches up with the writes.")
    static final class Copy extends UpTo {
        Copy() {
            super(Step.COPY);
        }
    }

    @Command(name = "verify", description = "Step 3: compares both layouts by checksums, and repairs the new one.")
    static final class Verify extends UpTo {
        Verify() {
            super(Step.VERIFY);
        }
    }

    @Command(
            name = "shift",
            description =
                    "Step 4: keeps a share of the reads on the new layout, until 'cutover'. Runs on unless a runner is at work already.")
    static final class Shift extends Plain {
        @Parameters(paramLabel = "PERCENT", converter = ReshardOptions.Percentage.class, description = "From 0 to 100.")
        private int percent;

        @Mixin
        private ReshardOptions.Running running = new ReshardOptions.Running();

        @Override
        void run(Resharding resharding) throws SQLException, InterruptedException {
            resharding.steering().shift(percent, running.conduct());
        }
    }

    @Command(name = "cutover", description = "Step 5: switches to the new layout, after the steps that are left.")
    static final class Cutover extends Plain {
        @Mixin
        private ReshardOptions.Running running = new ReshardOptions.Running();

        @Override
        void run(Resharding resharding) throws SQLException, InterruptedException {
            resharding.steering().cutOver(running.conduct());
        }
    }

    @Command(name = "finish", description = "Drops the old tables after a cutover. There is then no rollback.")
    static final class Finish extends Plain {
        @Override
        void run(Resharding resharding) throws SQLException, InterruptedException {
            resharding.finish();
        }
    }

    @Command(name = "rollback", description = "Returns to the old layout, with all that was written since the cutover.")
    static final class Rollback extends Plain {
        @Mixin
        private ReshardOptions.Running running = new ReshardOptions.Running();

        @Override
        void run(Resharding resharding) throws SQLException, InterruptedException {
            resharding.rollback(running.conduct());
        }
    }

    @Command(name = "status", description = "Shows how far the reshard has come, and who runs it.")
    static final class Status extends Plain {
        @Override
        void run(Resharding resharding) throws SQLException {
            resharding.steering().status();
        }
    }

    @Command(name = "pause", description = "Has the runner stop copying and verifying, and stay short of the cutover.")
    static final class Pause extends Plain {
        @Override
        void run(Resharding resharding) throws SQLException {
            resharding.steering().pause();
        }
    }

    @Command(name = "resume", description = "Has the runner go on; if there is none, runs on to the cutover.")
    static final class Resume extends Plain {
        @Mixin
        private ReshardOptions.Running running = new ReshardOptions.Running();

        @Override
        void run(Resharding resharding) throws SQLException, InterruptedException {
            resharding.steering().resume(running.conduct());
        }
    }

    @Command(name = "throttle", description = "Changes the limits of the copy while it runs.")
    static final class Throttle extends Plain {
        @Mixin
        private ReshardOptions.Throttling throttling = new ReshardOptions.Throttling();

        @Override
        void run(Resharding resharding) throws SQLException {
            resharding.steering().throttle(throttling.limits());
        }
    }

    @Command(name = "cancel", description = "Gives the reshard up before its cutover, and drops the shadow tables.")
    static final class Cancel extends Plain {
        @Override
        void run(Resharding resharding) throws SQLException, InterruptedException {
            resharding.cancel();
        }
    }
}
