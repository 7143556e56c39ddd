package io.shardline.catalog;

import io.shardline.config.Rules;
import io.shardline.routing.schema.Catalog;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the records up to date under rules that are already accepted. It moves nothing and refuses nothing: a table
 * that these rules cannot serve is withheld, with the reason.
 */
final class Upkeep {
    /**
     * The outcome.
     *
     * @param unindexed by table, the columns of its global indexes that are not complete
     * @param settled false if it should be tried again shortly
     */
    record Result(
            Catalog catalog, Map<TableName, String> problems, Map<TableName, String> unindexed, boolean settled) {}

    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

    private final Rules rules;
    private final Servers servers;
    private final Surveyor surveyor;

    /** Set after a rejected edit, whose fences need not run their time. */
    private final boolean liftsAllFences;

    private final Map<TableName, String> untrusted = new HashMap<>();
    private final Map<TableName, String> failures = new HashMap<>();

    Upkeep(Rules rules, Servers servers, Surveyor surveyor, boolean liftsAllFences) {
        this.rules = rules;
        this.servers = servers;
        this.surveyor = surveyor;
        this.liftsAllFences = liftsAllFences;
    }

    Result run() throws SQLException {
        Survey survey = survey();
        if (needsRepair(survey)) {
            try {
                Survey unlocked = survey;
                List<ServerState> surveyed = servers.states();
                survey = servers.locked(() -> repair(surveyed.equals(servers.states()) ? unlocked : survey()));
            } catch (SQLException | UnreachableException e) {
                LOG.warn("Cannot update the recorded placements: {}", e.getMessage());
                survey = survey();
            }
        }
        if (OutlineUpkeep.run(survey.topology(), survey.holdings(), servers)) {
            servers.reread();
            survey = survey();
        }
        return result(survey);
    }

    /** The tables that a proxy with these rules would withhold after its upkeep. Writes nothing. */
    Map<TableName, String> foresee() throws SQLException {
        Survey survey = survey();
        Set<TableName> recordable = new HashSet<>();
        for (Map.Entry<TableName, Finding> entry : survey.findings().entrySet()) {
            if (entry.getValue() instanceof Finding.Unrecorded unrecorded) {
                surveyor.adoptions()
                        .doubt(unrecorded, survey, servers)
                        .ifPresentOrElse(
                                doubt -> untrusted.put(entry.getKey(), doubt.reason()),
                                () -> recordable.add(entry.getKey()));
            }
        }
        Map<TableName, String> problems = new HashMap<>(result(survey).problems());
        problems.keySet().removeAll(recordable);
        return problems;
    }

    private Result result(Survey survey) {
        Map<TableName, String> problems = survey.misfits();
        boolean settled = fences(survey).findAny().isEmpty();
        for (Map.Entry<TableName, Finding> entry : survey.findings().entrySet()) {
            TableName name = entry.getKey();
            if (untrusted.containsKey(name)) {
                problems.put(name, untrusted.get(name));
            } else if (entry.getValue() instanceof Finding.Unrecorded) {
                problems.put(name, "its placement is not recorded yet" + failures.getOrDefault(name, ""));
                settled = false;
            }
        }
        Map<TableName, String> unindexed = new HashMap<>();
        for (Indexing table : survey.indexings()) {
            table.problem().ifPresent(problem -> problems.put(table.placement().name(), problem));
            settled = settled && table.broken().isEmpty();
            if (!table.missing().isEmpty()) {
                unindexed.put(
                        table.placement().name(),
                        table.missing().stream().map(String::valueOf).collect(Collectors.joining(", ")));
            }
        }
        return new Result(survey.catalog(problems), problems, unindexed, settled);
    }

    private Survey survey() throws SQLException {
        return surveyor.survey(rules, servers, false);
    }

    private boolean needsRepair(Survey survey) {
        return !survey.holdings().obsolete().isEmpty()
                || fences(survey).anyMatch(this::isLiftable)
                || survey.indexings().stream().anyMatch(table -> !table.broken().isEmpty())
                || survey.findings().values().stream()
                        .anyMatch(finding ->
                                finding instanceof Finding.Unrecorded || finding instanceof Finding.Outdated);
    }

    private Survey repair(Survey survey) throws SQLException {
        Ledger ledger = new Ledger(servers, survey);
        ledger.forgetObsolete();
        for (PlacementRecord record : fences(survey).filter(this::isLiftable).toList()) {
            ledger.lift(record);
        }
        for (Map.Entry<TableName, Finding> entry : survey.findings().entrySet()) {
            if (survey.holdings().isFenced(entry.getKey())) {
                continue;
            }
            try {
                if (entry.getValue() instanceof Finding.Unrecorded unrecorded) {
                    Optional<Adoptions.Doubt> doubt = surveyor.adoptions().doubt(unrecorded, survey, servers);
                    if (doubt.isEmpty()) {
                        ledger.adopt(unrecorded);
                    } else {
                        untrusted.put(entry.getKey(), doubt.get().reason());
                    }
                } else if (entry.getValue() instanceof Finding.Outdated outdated
                        && survey.holdings().recordsOf(entry.getKey()).stream().noneMatch(Upkeep::isFenced)) {
                    ledger.record(outdated.wanted(), false);
                }
            } catch (SQLException | UnreachableException e) {
                failures.put(entry.getKey(), ": " + UnreachableException.reason(e));
            }
        }
        for (Indexing table : survey.indexings()) {
            if (!survey.holdings().isFenced(table.placement().name())) {
                ledger.drop(table.broken());
            }
        }
        servers.reread();
        return survey();
    }

    private static Stream<PlacementRecord> fences(Survey survey) {
        return survey.holdings().records().values().stream()
                .flatMap(List::stream)
                .filter(Upkeep::isFenced);
    }

    private static boolean isFenced(PlacementRecord record) {
        return record.fence() != PlacementRecord.Fence.NONE;
    }

    private boolean isLiftable(PlacementRecord record) {
        return servers.isUp(record.serverId()) && (liftsAllFences || record.fence() == PlacementRecord.Fence.EXPIRED);
    }
}
