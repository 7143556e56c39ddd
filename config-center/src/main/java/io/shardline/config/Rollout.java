package io.shardline.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How far one version has got among the proxies, each by its last report.
 *
 * @param running run it, or a later version
 * @param rejecting refuse it, or an edit that has replaced it
 * @param silent have given no verdict
 * @param lost stopped reporting before they gave one
 */
public record Rollout(
        long version,
        List<ProxyReport> running,
        List<ProxyReport> rejecting,
        List<ProxyReport> silent,
        List<ProxyReport> lost) {
    static Rollout of(long version, Collection<ProxyReport> seen, List<ProxyReport> alive) {
        List<ProxyReport> running = new ArrayList<>();
        List<ProxyReport> rejecting = new ArrayList<>();
        List<ProxyReport> silent = new ArrayList<>();
        List<ProxyReport> lost = new ArrayList<>();
        for (ProxyReport report : seen) {
            ProxyReport.Rejection rejection = report.rejection();
            if (report.version() >= version) {
                running.add(report);
            } else if (rejection != null && rejection.version() >= version) {
                rejecting.add(report);
            } else {
                (alive.contains(report) ? silent : lost).add(report);
            }
        }
        return new Rollout(version, running, rejecting, silent, lost);
    }

    public Set<String> names() {
        return Stream.of(running, rejecting, silent, lost)
                .flatMap(List::stream)
                .map(ProxyReport::proxy)
                .collect(Collectors.toSet());
    }

    /** True also if there is no proxy. */
    public boolean isComplete() {
        return rejecting.isEmpty() && silent.isEmpty() && lost.isEmpty();
    }

    public boolean isRejectedByAll() {
        return !rejecting.isEmpty() && running.isEmpty() && silent.isEmpty() && lost.isEmpty();
    }

    /** One line for each proxy that does not run the version. */
    public List<String> problems() {
        return Stream.of(
                        rejecting.stream().map(ProxyReport::describe),
                        silent.stream().map(report -> report.describe() + ", and has not answered"),
                        lost.stream()
                                .map(report -> report.describe() + ", unless it has stopped: it no longer reports"))
                .flatMap(lines -> lines)
                .toList();
    }
}
