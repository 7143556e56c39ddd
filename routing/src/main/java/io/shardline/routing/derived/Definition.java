package io.shardline.routing.derived;

import io.shardline.config.BuildName;
import io.shardline.config.RulesException;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.schema.BuildMark;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.OwnColumns;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A derived table's SELECT with the tables that it reads. Its statements are for the maintainer's session on a proxy, with
 * the table's database as the current one.
 */
public final class Definition implements Reading {
    private static final int LONGEST_NAME = 64;

    private final Select select;
    private final List<LogicalTable> sources;
    private final List<String> placing;
    private final Lineage lineage;
    private final @Nullable Units units;
    private final BuildMark mark;

    /** Empty if only a server can tell. */
    private final List<String> names;

    Definition(Select select, Topology topology) {
        LogicalDatabase database = Objects.requireNonNull(topology.database(select.database));
        Analysis analysis = select.analysis(topology);
        this.select = select;
        this.sources = select.tables(topology).stream()
                .map(table -> Select.databaseOf(table, topology).tableToDrop(table.name()))
                .toList();
        this.placing = database.placingColumns(database.tableToDrop(select.rule.name()));
        this.names = analysis == null ? List.of() : names(analysis);
        checkNames(analysis);
        if (analysis != null && analysis.query() instanceof Query.Select only) {
            checkKey(analysis.block(only));
        }
        this.lineage = new Lineage(select, analysis, names, topology);
        if (select.isRebuiltWhole()) {
            this.units = null;
        } else if (analysis == null) {
            throw Nesting.refusal("it reads a view", "name the view's tables instead, or use 'refresh: full'");
        } else {
            this.units = new Units(select, analysis, names, lineage, topology);
            for (int i = 0; i < units.inputs().size(); i++) {
                LogicalTable source = analysis.uses().get(i).table();
                lineage.alsoMentions(source, units.inputs().get(i).watched());
                requireStreamable(source);
            }
        }
        this.mark = new BuildMark(select.meaning(topology), form(), false);
    }

    private List<String> names(Analysis analysis) {
        Query.Select first = analysis.query().first();
        List<Block.Output> outputs = analysis.block(first).outputs();
        List<String> found = new ArrayList<>();
        for (Block.Output output : outputs == null ? List.<Block.Output>of() : outputs) {
            String name = output.name();
            found.add(name != null ? name : label(first, Objects.requireNonNull(output.expression())));
        }
        return found;
    }

    private String label(Query.Select block, Expression expression) {
        SelectItem item = block.items().stream()
                .filter(each -> each.span().contains(expression.span()))
                .findFirst()
                .orElseThrow();
        return item.span().length() == 1
                ? select.tokens.name(item.span().from())
                : SqlText.label(
                        select.tokens.source(item.span().from(), item.span().to()));
    }

    private void checkNames(@Nullable Analysis analysis) {
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (String name : names) {
            if (name.isEmpty() || name.length() > LONGEST_NAME || OwnColumns.isOwn(name) || !seen.add(name)) {
                throw new RulesException("'" + name + "' "
                        + (seen.contains(name) ? "is the name of two columns" : "cannot be a column's name")
                        + "; give an alias");
            }
        }
        Stream.of(
                        placing.stream(),
                        select.rule.columns().keySet().stream(),
                        select.rule.localIndexes().stream().flatMap(List::stream))
                .flatMap(ruled -> ruled)
                .filter(name -> !names.isEmpty() && !seen.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new RulesException("its rule names the column '" + name + "', but the SELECT gives only "
                            + String.join(", ", names));
                });
        if (analysis != null) {
            analysis.columns().stream()
                    .filter(column -> isUnknown(column, analysis))
                    .findFirst()
                    .ifPresent(column -> {
                        throw new RulesException("its tables have no column '"
                                + select.tokens.source(
                                        column.span().from(), column.span().to()) + "'");
                    });
        }
    }

    /** The type of a computed column is checked when the build is created. */
    private void checkKey(Block block) {
        for (Block.Output output : Objects.requireNonNullElse(block.outputs(), List.<Block.Output>of())) {
            SourceColumn copied = output.column();
            ColumnSchema type = copied == null ? null : copied.schema();
            String name = output.name();
            if (type != null && name != null && placing.stream().anyMatch(name::equalsIgnoreCase)) {
                KeyColumn.of(name, type.columnType(), null, type.nullable());
            }
        }
    }

    private static boolean isUnknown(Expression.Column column, Analysis analysis) {
        return analysis.columnAt(column.span().from()) == null
                && analysis.blocks().stream()
                        .noneMatch(block -> (column.table() == null
                                        && block.select().items().stream()
                                                .anyMatch(item -> column.name().equalsIgnoreCase(item.alias())))
                                || block.sources().stream()
                                        .filter(source -> column.table() == null
                                                || source.name().equalsIgnoreCase(column.table()))
                                        .map(source -> source.allColumns())
                                        .anyMatch(all -> all == null
                                                || all.stream()
                                                        .anyMatch(each ->
                                                                each.name().equalsIgnoreCase(column.name()))));
    }

    private static void requireStreamable(LogicalTable source) {
        if (Objects.requireNonNull(source.schema()).cascades()) {
            throw Nesting.refusal(
                    "a foreign key of " + source + " cascades, which leaves no rows in the binary log",
                    "make it RESTRICT, or use 'refresh: full'");
        }
    }

    /** A swap leaves no rows in the binary log, so a table that follows a derived one follows one build of it. */
    private String form() {
        List<String> parts = new ArrayList<>(List.of(
                names.toString(),
                select.rule.localIndexes().toString(),
                units == null ? "" : units.columns() + " " + units.identity()));
        for (LogicalTable source : sources) {
            TableSchema schema = Objects.requireNonNull(source.schema());
            lineage.mentioned(source).stream()
                    .map(name -> Objects.requireNonNull(schema.column(name)))
                    .forEach(column -> parts.add(column.name() + " " + column.columnType() + " " + column.collation()
                            + " " + column.nullable()));
        }
        Stream.ofNullable(units)
                .flatMap(found -> found.inputs().stream())
                .forEach(input -> parts.add(input.table().name()));
        return Select.digest(parts);
    }

    /** The tables that it reads, those behind views too. A derived one has its own name. */
    public List<LogicalTable> sources() {
        return sources;
    }

    public Lineage lineage() {
        return lineage;
    }

    /** The columns of a source that it cannot do without. */
    public List<String> needs(LogicalTable source) {
        return names.isEmpty() ? List.of() : lineage.mentioned(source);
    }

    /** The columns that clients see; empty if only a server can tell. */
    public List<String> columns() {
        return names;
    }

    /** Null under {@code refresh: full}. */
    public @Nullable Units units() {
        return units;
    }

    /** Whether a build was made for this definition, complete or not. */
    public boolean describes(DerivedTable.Build build) {
        return mark.equals(build.mark()) || mark.completed().equals(build.mark());
    }

    /** Creates an empty build. The proxy has a server work out the columns' types, and adds the keys. */
    public String create(BuildName build) {
        return "CREATE TABLE " + SqlText.quoteName(build.toString()) + " COMMENT '" + mark + "' AS " + select().strip();
    }

    /** What {@link #create} stands for, given each column of the SELECT as a server has defined it. */
    public String create(BuildName build, Map<String, String> columns) {
        return "CREATE TABLE " + SqlText.quoteName(build.toString()) + " "
                + new BuildTable(columns, names, select.tokens.dialect())
                        .elements(units, placing, select.rule.localIndexes())
                + " ENGINE = InnoDB COMMENT '" + mark + "'";
    }

    /** The swap: once it returns, clients of all proxies read this build, and the older ones can be dropped. */
    public String publish(BuildName build) {
        return "ALTER TABLE " + SqlText.quoteName(build.toString()) + " COMMENT '" + mark.completed() + "'";
    }

    /** The columns of a build that the SELECTs give, in their order. The proxy numbers the one that may be left. */
    public static List<ColumnSchema> filled(TableSchema build) {
        return build.columns().stream()
                .filter(column -> !column.autoIncrement())
                .toList();
    }

    /** Computes all rows. */
    public String select() {
        return units == null ? select.text() : units.select(Conditions.ALWAYS);
    }

    /** The rows in which a column lies from the start of one day up to the start of another. */
    public Part period(String column, LocalDate from, LocalDate until) {
        String spelled =
                names.stream().filter(column::equalsIgnoreCase).findFirst().orElse(column);
        Part direct = units == null ? null : units.period(spelled, from, until);
        String condition = Conditions.within(new Operand(SqlText.quoteName(column), true, null), from, until);
        return direct != null
                ? direct
                : new Part("SELECT * FROM (" + select() + ") whole WHERE " + condition, condition);
    }
}
