package io.shardline.cli;

import io.shardline.config.ProxyReport;
import io.shardline.config.Revision;
import io.shardline.config.RulesEditor;
import io.shardline.config.RulesException;
import io.shardline.config.RulesView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
        name = "history",
        customSynopsis = "shardline rules history " + RulesSource.SYNOPSIS + " [OPTIONS]",
        description =
                "Lists the versions of the rules, newest first, with what the last ten changed; then the proxies.")
final class RulesHistoryCommand extends RulesSubcommand {
    private static final String ROW = "%-8s %-21s %-10s %s%n";
    private static final String INDENT = " ".repeat(9);
    private static final int CHANGES_SHOWN = 5;

    /** Large rules take a while to parse. */
    private static final int VERSIONS_COMPARED = 10;

    /** A version is compared with its two neighbours, and parsed once for both. */
    private final Map<Long, RulesView> views = new HashMap<>();

    @Override
    public Integer call() {
        try (RulesEditor editor = source.editor()) {
            long inForce = editor.inForce().version();
            List<Revision> history = editor.history();
            out().printf(ROW, "VERSION", "TIME", "STATE", "WRITTEN BY");
            for (Revision revision : history) {
                out().printf(
                                ROW,
                                revision.version(),
                                Objects.toString(revision.time(), "-"),
                                state(revision, inForce),
                                Objects.requireNonNullElse(revision.author(), "a direct edit"));
                details(revision, history).forEach(line -> out().println(INDENT + line));
                views.remove(revision.version());
            }
            out().println();
            List<ProxyReport> proxies = editor.proxies();
            proxies.forEach(proxy -> out().println(proxy.describe()));
            if (proxies.isEmpty()) {
                out().println("No proxy is running.");
            }
        }
        return ExitCode.OK;
    }

    private static String state(Revision revision, long inForce) {
        if (revision.version() == inForce && revision.isGood()) {
            return "in force";
        }
        return revision.accepted() ? "replaced" : revision.rejection() != null ? "rejected" : "not run";
    }

    private List<String> details(Revision revision, List<Revision> history) {
        if (!revision.accepted() && revision.rejection() != null) {
            return List.of(revision.rejection());
        }
        if (history.indexOf(revision) >= VERSIONS_COMPARED) {
            return List.of();
        }
        Optional<Revision> before = history.stream()
                .filter(other -> other.version() < revision.version() && other.isGood())
                .findFirst();
        try {
            RulesView view = view(revision);
            List<String> changes =
                    before.map(old -> view.changesSince(view(old))).orElse(List.of());
            return changes.size() <= CHANGES_SHOWN
                    ? changes
                    : Stream.concat(
                                    changes.stream().limit(CHANGES_SHOWN - 1),
                                    Stream.of("and " + (changes.size() - CHANGES_SHOWN + 1)
                                            + " more: shardline rules diff " + revision.version()))
                            .toList();
        } catch (RulesException invalid) {
            return List.of(String.valueOf(invalid.getMessage()));
        }
    }

    private RulesView view(Revision revision) {
        return views.computeIfAbsent(
                revision.version(), version -> Named.version(revision.text()).view());
    }
}
