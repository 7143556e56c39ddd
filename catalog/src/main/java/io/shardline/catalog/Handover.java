package io.shardline.catalog;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ConstraintNames;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One server's share of what follows the commit point of a move. Each step does only what is still to do. */
final class Handover {
    private static final Logger LOG = LoggerFactory.getLogger(Handover.class);

    private final RelocationPlan plan;
    private final Link link;
    private final Jdbc jdbc;

    Handover(RelocationPlan plan, Link link) {
        this.plan = plan;
        this.link = link;
        this.jdbc = link.jdbc();
    }

    void run() throws SQLException {
        Fence.rename(
                link,
                plan.tables().stream().flatMap(table -> table.finals().stream()).toList(),
                null);
        moveForeignKeys();
        for (ProgramStatement statement : plan.handover()) {
            if (statement.server().equals(link.server())) {
                runUnlessRefused(statement);
            }
        }
    }

    /** The move is committed, so a view that a server will not take must not keep every table from being served. */
    private void runUnlessRefused(ProgramStatement statement) throws SQLException {
        try {
            statement.run(jdbc);
        } catch (SQLTransientConnectionException | SQLNonTransientConnectionException e) {
            throw e;
        } catch (SQLException e) {
            if (Jdbc.isLockWait(e)) {
                throw e;
            }
            LOG.error(
                    "A view could not follow its tables, and has to be created again: {}: {}",
                    statement.sql(),
                    e.getMessage());
        }
    }

    /** No key is left between a table that serves and one that is fenced, where RENAME has dragged it. */
    private void moveForeignKeys() throws SQLException {
        if (plan.keys().isEmpty()) {
            return;
        }
        Set<Location> retired = Set.copyOf(plan.retired());
        List<ForeignKeyPart> wanted =
                plan.keys().stream().filter(key -> isHere(key.child())).toList();
        Set<List<Object>> present = new HashSet<>();
        ListMultimap<Location, String> drops = ArrayListMultimap.create();
        for (Location schema : Stream.concat(
                        retired.stream().filter(this::isHere), wanted.stream().map(ForeignKeyPart::child))
                .map(table -> table.named(""))
                .distinct()
                .toList()) {
            for (ForeignKeyPart key : ForeignKeyPart.in(jdbc, schema)) {
                String name = ConstraintNames.withoutCopyMark(key.name());
                boolean fenced = retired.contains(key.child());
                if (fenced != retired.contains(key.parent())
                        || (fenced && !ConstraintNamer.canBeShared(name, key.child()))) {
                    drops.put(key.child(), "DROP FOREIGN KEY " + SqlText.quoteName(key.name()));
                } else {
                    present.add(List.of(key.child(), name));
                }
            }
        }
        // Without the checks a server takes a new key on trust, and changes only its dictionary.
        jdbc.execute("SET SESSION foreign_key_checks = 0");
        for (Location table : drops.keySet()) {
            alter(table, drops.get(table));
        }
        ListMultimap<Location, ForeignKeyPart> missing = Multimaps.index(
                wanted.stream()
                        .filter(key -> !present.contains(List.of(key.child(), key.name())))
                        .toList(),
                ForeignKeyPart::child);
        ConstraintNamer namer = new ConstraintNamer(plan.generation());
        for (Location table : missing.keySet()) {
            int index = plan.tables().stream()
                    .mapToInt(each -> each.after().placement().locations().indexOf(table))
                    .max()
                    .orElseThrow();
            ConstraintNamer.Table names = namer.of(jdbc, table, index);
            List<String> additions = new ArrayList<>(keepingIndexes(table, missing.get(table)));
            for (ForeignKeyPart key : missing.get(table)) {
                additions.add("ADD " + key.definition(names.name(key.name())));
            }
            alter(table, additions);
        }
    }

    /** A server replaces an index that it made for a foreign key with one for the next, unless it was ever renamed. */
    private List<String> keepingIndexes(Location table, List<ForeignKeyPart> keys) throws SQLException {
        List<String> renames = new ArrayList<>();
        jdbc.forEach(
                "SELECT index_name, column_name FROM information_schema.statistics"
                        + " WHERE table_schema = ? AND table_name = ? AND non_unique = 1 AND seq_in_index = 1",
                row -> {
                    String index = SqlText.quoteName(row.getString(1));
                    String column = row.getString(2);
                    if (keys.stream().anyMatch(key -> key.columns().get(0).equalsIgnoreCase(column))) {
                        renames.add("RENAME INDEX " + index + " TO " + index);
                    }
                },
                table.schema(),
                table.table());
        return renames;
    }

    private void alter(Location table, List<String> changes) throws SQLException {
        jdbc.executeVerbatim("ALTER TABLE " + table.sql() + " " + String.join(", ", changes) + ", ALGORITHM = INPLACE");
    }

    /** Replaces this server's records of the tables, in one transaction. */
    void record() throws SQLException {
        jdbc.execute("BEGIN");
        try {
            for (RelocationPlan.Table table : plan.tables()) {
                boolean holds = table.after().placement().locations().stream().anyMatch(this::isHere);
                IndexRecord.deleteAll(jdbc, table.name());
                if (holds) {
                    PlacementRecord.write(jdbc, table.after().placement(), false);
                    for (IndexRecord index : table.after().indexes()) {
                        index.write(jdbc);
                    }
                } else {
                    PlacementRecord.delete(jdbc, table.name());
                }
            }
            RelocationRecord.setState(jdbc, plan.reverses(), RelocationRecord.State.ENDED);
            RelocationRecord.setState(jdbc, plan.generation(), RelocationRecord.State.RECORDED);
            ShardlineSchema.advanceGeneration(jdbc);
            jdbc.execute("COMMIT");
        } catch (SQLException e) {
            // Ending the connection undoes the transaction, whatever state it is in.
            link.lose(e);
            throw e;
        }
    }

    private boolean isHere(Location table) {
        return table.server().equals(link.server());
    }
}
