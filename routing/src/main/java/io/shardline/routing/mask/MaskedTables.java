package io.shardline.routing.mask;

import io.shardline.config.Maintainer;
import io.shardline.config.Mask;
import io.shardline.config.Masks;
import io.shardline.config.UserRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.derived.Lineage;
import io.shardline.routing.derived.Lineage.Origin;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.view.ViewPlan;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One user's masks, laid on the tables that exist and passed on to all that is computed from their columns. */
final class MaskedTables {
    private final Topology topology;
    private final UserRule user;
    private final Dialect dialect;
    private final Map<List<String>, MaskedTable> tables = new HashMap<>();

    /** Why a mask fits no column. The column that it means could be in any table. */
    private final @Nullable String misfit;

    MaskedTables(Topology topology, UserRule user, Dialect dialect) {
        this.topology = topology;
        this.user = user;
        this.dialect = dialect;
        this.misfit = user.masks().rules().stream()
                .flatMap(rule -> Stream.ofNullable(misfit(rule)).map(why -> "the mask on " + rule.key() + " " + why))
                .findFirst()
                .orElse(null);
        for (LogicalDatabase database : topology.databases()) {
            database.visibleTables().stream()
                    .filter(table -> table.schema() != null)
                    .forEach(table -> resolve(database.name(), table.name()));
        }
    }

    /** Fails for a table that the user must not see at all. */
    MaskedTable of(LogicalTable table) {
        MaskedTable masked = tables.get(List.of(table.database(), table.name()));
        if (masked == null) {
            throw ErrorCode.NO_SUCH_TABLE.exception(table.database(), table.name());
        }
        String problem = misfit != null ? misfit : masked.problem();
        if (problem != null) {
            throw ErrorCode.UNMASKABLE.exception(table.name(), problem);
        }
        return masked;
    }

    private @Nullable String misfit(Masks.Rule rule) {
        boolean found = false;
        for (LogicalDatabase database : topology.databases()) {
            if (!rule.isOn(database.name(), rule.table()) || database.isReserved(rule.table())) {
                continue;
            }
            TableSchema schema = database.tableToDrop(rule.table()).schema();
            if (schema == null) {
                found |= database.derived(rule.table()) != null;
            } else if (!schema.view() && schema.column(rule.column()) != null) {
                found = true;
            } else if (user.mayUse(database.name()) || rule.database() != null) {
                return schema.view()
                        ? "names a view; mask the column of its table"
                        : "names a column that " + database.name() + "." + rule.table() + " lacks";
            }
        }
        return found ? null : "names a table or column that does not exist";
    }

    private MaskedTable resolve(String databaseName, String name) {
        MaskedTable known = tables.get(List.of(databaseName, name));
        if (known != null) {
            return known;
        }
        LogicalDatabase database = Objects.requireNonNull(topology.database(databaseName));
        LogicalTable table = database.tableToDrop(name);
        TableSchema schema = Objects.requireNonNull(table.schema());
        Map<String, Mask> masks = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        DerivedTable derived = database.derived(name);
        String problem = derived != null
                ? inherit(derived, schema, masks)
                : schema.view() ? "it is a view that the proxy has not read" : null;
        user.masks().rules().stream()
                .filter(rule -> rule.isOn(databaseName, name) && schema.column(rule.column()) != null)
                .sorted(Comparator.comparing(rule -> rule.database() != null))
                .forEach(rule -> masks.put(rule.column(), rule.mask()));
        MaskedTable masked = new MaskedTable(table, masks, problem);
        hideComputed(masked);
        tables.put(List.of(databaseName, name), masked);
        return masked;
    }

    /** A generated column, and on MariaDB a default, can be computed from any other column of the row. */
    private void hideComputed(MaskedTable table) {
        boolean grown = !table.masks().isEmpty();
        // The server prints these expressions under no sql_mode.
        Dialect printed = new Dialect(dialect.charset(), Set.of(), dialect.version());
        while (grown) {
            grown = false;
            for (ColumnSchema column : table.schema().columns()) {
                String expression = column.generated() ? column.expression() : column.defaultValue();
                if (!table.masks().containsKey(column.name())
                        && (expression == null ? column.generated() : reads(Lexer.lex(expression, printed), table))) {
                    table.masks().put(column.name(), Mask.NULL);
                    grown = true;
                }
            }
        }
    }

    private static boolean reads(Tokens expression, MaskedTable table) {
        return table.namedColumn(MaskedTable.names(expression, new Span(0, expression.count()))) != null;
    }

    /** Adds the masks that a derived table takes from its sources. Returns why that is not enough, if it is not. */
    private @Nullable String inherit(DerivedTable derived, TableSchema schema, Map<String, Mask> masks) {
        Lineage lineage = Lineage.serving(topology, derived, dialect);
        if (lineage == null) {
            return "the sources of its rows are not known until it has been built from its present SELECT";
        }
        String unseen = unseenSource(derived);
        if (unseen != null) {
            return "its SELECT " + unseen + ", whose sources are not known";
        }
        for (Origin origin : lineage.mentioned()) {
            String problem = resolve(origin.database(), origin.table()).problem();
            if (problem != null) {
                return "of its source " + origin.table() + ", " + problem;
            }
        }
        for (Set<Origin> compared : lineage.comparisons()) {
            Origin masked = compared.stream().filter(this::isMasked).findFirst().orElse(null);
            Origin clear = compared.stream()
                    .filter(each -> !isMasked(each))
                    .findFirst()
                    .orElse(null);
            if (masked != null && clear != null) {
                return "its SELECT may match the masked " + masked + " with " + clear + ", which would give it away";
            }
        }
        for (ColumnSchema column : schema.columns()) {
            Origin copied = lineage.copyOf(column.name());
            Mask mask = copied == null ? null : maskOf(copied);
            // A count tells no value, though it may tell which are NULL.
            Predicate<Origin> hides =
                    lineage.isCount(column.name()) ? each -> maskOf(each) == Mask.NULL : this::isMasked;
            if (mask != null || lineage.valuesOf(column.name()).stream().anyMatch(hides)) {
                masks.put(column.name(), Objects.requireNonNullElse(mask, Mask.NULL));
            }
        }
        return null;
    }

    /** What the lineage does not look into. */
    private @Nullable String unseenSource(DerivedTable derived) {
        PlanContext maintainer = new PlanContext(
                Maintainer.in(topology.rules()), derived.database(), dialect, "utf8mb4_general_ci", dialect.charset());
        try {
            Tokens select = ViewPlan.withoutViews(Lexer.lex(derived.rule().select(), dialect), maintainer, topology);
            TableNames.of(select).forEach(name -> Names.database(topology, maintainer, name.database()));
            String function = Programs.unsafeFunction(select, derived.database(), topology);
            return function == null ? null : "calls the function '" + function + "'";
        } catch (SqlException unreadable) {
            return "reads a view that is broken or leaves the rules' databases";
        }
    }

    private @Nullable Mask maskOf(Origin origin) {
        return resolve(origin.database(), origin.table()).masks().get(origin.column());
    }

    private boolean isMasked(Origin origin) {
        return maskOf(origin) != null;
    }
}
