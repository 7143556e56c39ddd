package io.shardline.server.admin;

import io.shardline.config.Revision;
import io.shardline.config.RulesDocument;
import io.shardline.config.ServerRule;
import io.shardline.server.control.ControlPools;
import io.shardline.server.metrics.RulesStatus;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The proxies that SHOW PROXIES lists and the rules store does not. One that is cut off from etcd goes on serving its
 * old rules, and only the servers know of it.
 *
 * @param running how many run the wanted text
 * @param problems a line for each that runs another text of this store
 * @param notes a line for each that is no longer, or never was, a proxy of this store
 * @param mayFollow whether one with a problem is alive, and so worth waiting for
 */
public record Absentees(int running, List<String> problems, List<String> notes, boolean mayFollow) {
    private static final long POLL_MILLIS = 200;

    /**
     * Waits for them to run a text.
     *
     * @param reporting the names of the proxies that the store knows
     * @param history newest first
     * @param deadline by {@link System#nanoTime}
     */
    public static Absentees await(
            List<ServerRule> servers,
            Set<String> reporting,
            RulesDocument.Text wanted,
            List<Revision> history,
            long deadline)
            throws InterruptedException {
        Map<Long, Long> versions = new HashMap<>(Map.of(RulesStatus.checksumOf(wanted), wanted.version()));
        history.forEach(revision -> versions.putIfAbsent(RulesStatus.checksumOf(revision.text()), revision.version()));
        try (ControlPools pools = new ControlPools()) {
            while (true) {
                Absentees found = of(
                        ProxyDirectory.read(pools, servers).stream()
                                .filter(proxy ->
                                        !reporting.contains(proxy.identity().name()))
                                .toList(),
                        wanted.version(),
                        versions);
                if (!found.mayFollow() || System.nanoTime() - deadline >= 0) {
                    return found;
                }
                Thread.sleep(POLL_MILLIS);
            }
        }
    }

    /** @param versions by checksum */
    private static Absentees of(Collection<ProxyTable.Entry> proxies, long wanted, Map<Long, Long> versions) {
        int running = 0;
        List<String> problems = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        boolean mayFollow = false;
        for (ProxyTable.Entry proxy : proxies) {
            String name = "proxy " + proxy.identity().name() + " on "
                    + proxy.identity().listen();
            Long version = versions.get(proxy.rules().checksum());
            if (proxy.state() == ProxyTable.State.GONE) {
                notes.add(name + " was killed, or has lost both the store and the servers");
            } else if (version == null) {
                notes.add(name + " uses these servers with rules that are not from this store");
            } else if (version == wanted) {
                running++;
            } else if (proxy.state() == ProxyTable.State.SILENT) {
                problems.add(name + " runs version " + version + ", and is frozen or cut off");
            } else {
                mayFollow = true;
                problems.add(name + " serves version " + version + ", and does not report to this store; see its log");
            }
        }
        return new Absentees(running, problems, notes, mayFollow);
    }
}
