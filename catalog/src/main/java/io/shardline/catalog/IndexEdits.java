package io.shardline.catalog;

import io.shardline.config.ReshardNeededException;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.config.TableRule;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.TableSchema;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges what new rules do to the global indexes of tables that stay where they are. */
final class IndexEdits {
    private final Rules rules;
    private final @Nullable Rules previous;
    private final Ledger ledger;
    private final List<IndexRecord> toDrop = new ArrayList<>();
    private final List<Finding.Misplaced> toBuild = new ArrayList<>();
    private final List<String> unbuilt = new ArrayList<>();

    IndexEdits(Rules rules, @Nullable Rules previous, Ledger ledger) {
        this.rules = rules;
        this.previous = previous;
        this.ledger = ledger;
    }

    /**
     * Throws {@link RulesException} if the rules would lose an index by oversight, or stop inserts for want of one.
     *
     * @param knownProblem why the table is withheld already, if it is
     */
    void judge(Indexing table, @Nullable String knownProblem) throws SQLException {
        TableName name = table.placement().name();
        TableRule.Sharded before = shardedRule(previous, name);
        TableRule.Sharded now = shardedRule(rules, name);
        boolean edited = before != null
                && now != null
                && !(before.indexes().equals(now.indexes()) && before.trusted().equals(now.trusted()));
        if (!edited && !table.unwanted().isEmpty()) {
            String problem = table.problem().orElseThrow();
            if (problem.equals(knownProblem)) {
                return;
            }
            throw new RulesException(
                    "table " + name + " cannot be served: " + problem
                            + "; give it the 'indexes' and 'trusted' that it has on the running proxies, and change them in a second edit");
        }
        if (!table.missing().isEmpty()
                && (edited
                        ? ledger.firstWithRows(table.placement().locations()).isEmpty()
                        : ledger.isKnownEmpty(table.placement()))) {
            toBuild.add(Finding.Misplaced.inPlace(table.placement()));
            return;
        }
        toDrop.addAll(table.unwanted());
        for (GlobalIndex index : table.missing()) {
            if (index.unique()
                    && before != null
                    && before.trusted().stream().anyMatch(key -> TableSchema.sameColumns(key, index.columns()))) {
                throw new ReshardNeededException(
                        "table " + name + " has rows, so an edit cannot build the global index for its unique key "
                                + index
                                + ", and inserts would be refused; keep the key under 'trusted', or apply the edit with 'shardline reshard run'");
            }
            if (edited) {
                unbuilt.add("table " + name + " has rows, so its global index on " + index
                        + " stays unused until 'shardline reshard run' builds it");
            }
        }
    }

    private static TableRule.@Nullable Sharded shardedRule(@Nullable Rules rules, TableName name) {
        return name.ruleIn(rules) instanceof TableRule.Sharded sharded ? sharded : null;
    }

    /** In words for the operator. */
    Stream<String> effects() {
        return Stream.of(
                        toBuild.stream()
                                .map(move -> "the empty table " + move.wanted().name() + " gets its global indexes"),
                        toDrop.stream().map(index -> "the " + index + " of table " + index.table() + " is dropped"),
                        unbuilt.stream())
                .flatMap(effects -> effects);
    }

    List<IndexRecord> toDrop() {
        return toDrop;
    }

    /** Empty tables, which get their indexes behind a fence. */
    List<Finding.Misplaced> toBuild() {
        return toBuild;
    }
}
