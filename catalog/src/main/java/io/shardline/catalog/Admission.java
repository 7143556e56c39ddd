package io.shardline.catalog;

import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether rules may take over from the previous ones, and prepares the servers for them. Nothing is written
 * to a server until every check has passed.
 */
final class Admission {
    /** What the servers need, once every check has passed. */
    private record Work(
            Survey survey,
            List<Finding.Misplaced> moves,
            IndexEdits indexEdits,
            List<Finding.Unrecorded> toEstablish,
            List<TablePlacement> toRecord) {}

    private final Rules rules;
    private final @Nullable Rules previous;
    private final Servers servers;
    private final Surveyor surveyor;

    /** Tables that cannot be served as things stand. An edit that leaves them so is not to blame. */
    private final Map<TableName, String> knownProblems;

    Admission(
            Rules rules,
            @Nullable Rules previous,
            Servers servers,
            Surveyor surveyor,
            Map<TableName, String> knownProblems) {
        this.rules = rules;
        this.previous = previous;
        this.servers = servers;
        this.surveyor = surveyor;
        this.knownProblems = knownProblems;
    }

    /** True once the rules can be served; false while proxies have yet to withdraw a table that is to move. */
    boolean run() throws SQLException {
        return isReady() || servers.locked(() -> carryOut(judge()));
    }

    /** Makes every check that {@link #run} makes and writes nothing. Says what it would do to the servers. */
    List<String> rehearse() throws SQLException {
        boolean ready = isReady();
        Survey survey = surveyor.survey(rules, servers, true);
        List<String> later = Stream.concat(
                        Builds.effects(survey, previous, servers).stream(),
                        PeriodKeeper.effects(survey, servers).stream())
                .toList();
        if (ready) {
            return later;
        }
        Work work = servers.locked(this::judge);
        Stream<String> schemas = rules.databases().values().stream()
                .flatMap(database -> ShardSchemas.missing(database, servers).stream())
                .map(shard -> "schema " + shard.schema() + " is created on " + shard.server());
        Stream<String> moves = work.moves().stream()
                .map(move -> "the empty table " + move.wanted().name() + " is moved");
        return Stream.of(schemas, moves, work.indexEdits().effects(), later.stream())
                .flatMap(effects -> effects)
                .toList();
    }

    /** Whether the servers need no preparation. */
    private boolean isReady() throws SQLException {
        rules.databases().values().forEach(database -> ShardSchemas.check(database, servers));
        Survey survey = surveyor.survey(rules, servers, true);
        checkAbandonedDatabases(survey.holdings());
        checkEditedTables(survey);
        Builds.check(survey, previous, servers);
        return survey.findings().isEmpty()
                && survey.indexings().stream().allMatch(Indexing::isInOrder)
                && servers.states().stream().noneMatch(ServerState::isBlank)
                && rules.databases().values().stream()
                        .allMatch(database ->
                                ShardSchemas.missing(database, servers).isEmpty());
    }

    /** Covers what does not move a table, such as an index on no column, or snowflake ids for an INT. */
    private void checkEditedTables(Survey survey) {
        survey.objections().forEach((name, objection) -> {
            if (!(survey.findings().get(name) instanceof Finding.Misplaced)
                    && !Objects.equals(name.ruleIn(previous), name.ruleIn(rules))) {
                throw new RulesException("table " + name + " does not fit the rules: " + objection);
            }
        });
    }

    /** Also catches a renamed database, whose schemas hold tables that are recorded under the old name. */
    private void checkAbandonedDatabases(Holdings holdings) {
        Set<List<String>> used = rules.databases().values().stream()
                .flatMap(database -> database.shards().values().stream())
                .map(shard -> List.of(shard.server(), shard.schema()))
                .collect(Collectors.toSet());
        holdings.records().forEach((name, copies) -> {
            boolean concerned = (previous != null && previous.databases().containsKey(name.database()))
                    || copies.get(0).placement().locations().stream()
                            .anyMatch(location -> used.contains(List.of(location.server(), location.schema())));
            if (concerned && !rules.databases().containsKey(name.database())) {
                throw new RulesException(
                        "database " + name.database() + " is no longer in the rules, which would strand its table "
                                + name.table() + "; keep the database under its name, or drop its tables first");
            }
        });
    }

    private Work judge() throws SQLException {
        Survey survey = surveyor.survey(rules, servers, true);
        Ledger ledger = new Ledger(servers, survey);
        List<TablePlacement> toRecord = new ArrayList<>();
        List<Finding.Unrecorded> toEstablish = new ArrayList<>();
        List<Finding.Misplaced> moves = new ArrayList<>();
        for (Map.Entry<TableName, Finding> entry : survey.findings().entrySet()) {
            TableName name = entry.getKey();
            Finding finding = entry.getValue();
            if (survey.holdings().isMoving(name)
                    && (finding instanceof Finding.Misplaced
                            || survey.holdings().isFenced(name))) {
                throw beingResharded(name);
            } else if (finding instanceof Finding.Outdated outdated) {
                toRecord.add(outdated.wanted());
            } else if (finding instanceof Finding.Unrecorded unrecorded && !knownProblems.containsKey(name)) {
                Optional<Adoptions.Doubt> doubt = surveyor.adoptions().doubt(unrecorded, survey, servers);
                if (doubt.isEmpty()) {
                    toEstablish.add(unrecorded);
                } else if (!doubt.get().pending()) {
                    throw new RulesException("table " + name + " cannot be served: "
                            + doubt.get().reason());
                }
            } else if (finding instanceof Finding.Misplaced move) {
                Optional<Relayout.Obstacle> obstacle = Relayout.obstacle(move, servers, survey.holdings(), ledger);
                if (obstacle.isEmpty()) {
                    moves.add(move);
                } else if (isNew(name, move.reason())) {
                    throw obstacle.get().toRejection(move);
                }
            } else if (finding instanceof Finding.Unusable unusable && isNew(name, unusable.reason())) {
                throw new RulesException("table " + name + " does not fit the rules: " + unusable.reason());
            }
        }

        IndexEdits indexEdits = new IndexEdits(rules, previous, ledger);
        for (Indexing table : survey.indexings()) {
            TableName name = table.placement().name();
            if (!survey.holdings().isMoving(name)) {
                indexEdits.judge(table, knownProblems.get(name));
            } else if (!table.unwanted().isEmpty()) {
                throw beingResharded(name);
            }
        }
        return new Work(survey, moves, indexEdits, toEstablish, toRecord);
    }

    private boolean carryOut(Work work) throws SQLException {
        Ledger ledger = new Ledger(servers, work.survey());
        List<Finding.Misplaced> moves = new ArrayList<>(work.moves());
        moves.addAll(work.indexEdits().toBuild());
        servers.initialise(rules, database -> Optional.empty());
        if (!new Relayout(servers, work.survey().holdings(), ledger, moves).advance()) {
            return false;
        }
        ledger.drop(work.indexEdits().toDrop());
        for (Finding.Unrecorded found : work.toEstablish()) {
            ledger.adopt(found);
        }
        for (TablePlacement placement : work.toRecord()) {
            ledger.record(placement, false);
        }
        return true;
    }

    private static RulesException beingResharded(TableName name) {
        return new RulesException("table " + name + " is being resharded; let that end, or cancel it");
    }

    private boolean isNew(TableName name, String problem) {
        return !problem.equals(knownProblems.get(name));
    }
}
