package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.plan.Names;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which tables and columns an UPDATE, DELETE or INSERT writes, and what its names mean. */
public final class WrittenTables {
    private static final int MARIADB_READS_TARGETS = 110100;

    /** One mention of a table that is written, with the assignments to its columns. */
    public static final class Written {
        final TableUse use;
        private final List<Statement.Assignment> assignments = new ArrayList<>();

        private Written(TableUse use) {
            this.use = use;
        }

        public LogicalTable table() {
            return use.table();
        }

        /** The name that qualifies its columns. */
        public String name() {
            return use.source().name();
        }

        /** Whether the statement can match without a row of it, by an outer join. */
        public boolean optional() {
            return use.source().nullExtended();
        }

        public List<Statement.Assignment> assignments() {
            return assignments;
        }

        public boolean has(@Nullable SourceColumn column) {
            return column != null && column.source().equals(use.source());
        }
    }

    /**
     * A column of an INSERT's query.
     *
     * @param expression null for a column of {@code *}
     * @param column the column that it shows, if it is nothing more
     */
    public record Output(
            @Nullable Expression expression, @Nullable SourceColumn column) {}

    final Analysis analysis;
    private final Statement statement;
    private final Map<TableUse, Written> written = new TreeMap<>(Comparator.comparingInt(TableUse::number));

    /** Fails as a server would if a name is wrong, and if the user may not write. */
    public WrittenTables(Statement statement, Analysis analysis) {
        this.statement = statement;
        this.analysis = analysis;
        List<Source> sources = analysis.top.relation().sources();
        if (statement instanceof Statement.Delete delete) {
            if (delete.targets().isEmpty()) {
                add(sources.get(0));
            }
            delete.targets().forEach(target -> add(deleted(target, sources)));
        } else if (statement instanceof Statement.Update update) {
            update.assignments()
                    .forEach(each -> add(assigned(each).source()).assignments.add(each));
        } else if (statement instanceof Statement.Insert insert) {
            Written target = add(Objects.requireNonNull(analysis.inserted).source());
            insert.onDuplicate().forEach(this::assigned);
            target.assignments.addAll(insert.onDuplicate());
        }
        requireTargetsUnread();
    }

    /** Servers let a subquery read a written table only through a derived table, MariaDB in most statements. */
    private void requireTargetsUnread() {
        ServerVersion version = analysis.tokens.dialect().version();
        boolean forbidden = version.mariaDb()
                ? statement instanceof Statement.Delete delete
                        && !delete.targets().isEmpty()
                        && version.number() < MARIADB_READS_TARGETS
                : statement instanceof Statement.Change;
        for (Written target : written.values()) {
            if (forbidden && isReadBySubquery(target.table())) {
                throw ErrorCode.UPDATE_TABLE_USED.exception(target.name());
            }
        }
    }

    /** Whether a subquery reads a table, other than through a derived table. */
    public boolean isReadBySubquery(LogicalTable table) {
        List<Span> stored = Stream.concat(
                        analysis.blocks().stream()
                                .flatMap(block -> block.sources().stream())
                                .flatMap(source -> source.syntax() instanceof From.Derived derived
                                        ? Stream.of(derived.span())
                                        : Stream.empty()),
                        analysis.blocks().stream()
                                .flatMap(block -> block.select().with().stream())
                                .map(Query.CommonTable::span))
                .toList();
        return analysis.names.uses.stream()
                .filter(use ->
                        use.table().equals(table) && !use.source().block().equals(analysis.top))
                .anyMatch(use -> stored.stream()
                        .noneMatch(span -> span.contains(use.syntax().span())));
    }

    private Written add(Source source) {
        TableUse use = source.use();
        if (use == null) {
            throw ErrorCode.NOT_UPDATABLE.exception(source.name(), analysis.tokens.word(0));
        }
        Names.requireWriter(
                analysis.context, analysis.tokens.word(0), use.table().name());
        if (use.table().isDerived()) {
            throw ErrorCode.DERIVED_READ_ONLY.exception(use.table().name());
        }
        return written.computeIfAbsent(use, Written::new);
    }

    private static Source deleted(From.Table target, List<Source> sources) {
        List<Source> named = sources.stream()
                .filter(source -> source.name().equals(target.name()))
                .toList();
        if (named.size() > 1) {
            throw ErrorCode.DUPLICATE_ALIAS.exception(target.name());
        }
        TableUse use = named.isEmpty() ? null : named.get(0).use();
        if (named.isEmpty()
                || (use != null
                        && target.database() != null
                        && !use.table().database().equals(target.database()))) {
            throw ErrorCode.UNKNOWN_SYSTEM_TABLE.exception(target.name(), "MULTI DELETE");
        }
        return named.get(0);
    }

    public Statement statement() {
        return statement;
    }

    /** In the order of the text. */
    public List<Written> all() {
        return List.copyOf(written.values());
    }

    /** Whether an UPDATE or DELETE has more than one table in its own list. */
    public boolean joins() {
        return analysis.top.relation().sources().size() > 1;
    }

    /** Whether a server starts the statement's join with this table, being the first that WHERE gives a unique key of. */
    public boolean leads(Written table) {
        return analysis.top.relation().sources().stream()
                .filter(this::isGivenKey)
                .limit(1)
                .anyMatch(table.use.source()::equals);
    }

    private boolean isGivenKey(Source source) {
        TableUse use = source.use();
        TableSchema schema = use == null ? null : use.table().schema();
        Expression where = statement instanceof Statement.Change change
                ? change.query().first().where()
                : null;
        if (schema == null || where == null) {
            return false;
        }
        List<String> given = where.conjuncts().stream()
                .filter(term -> term instanceof Expression.Binary binary
                        && binary.operator() == Operator.EQUAL
                        && term.children().stream().anyMatch(Expression.Constant.class::isInstance))
                .flatMap(term -> term.children().stream())
                .flatMap(side -> Stream.ofNullable(meaning(side)))
                .filter(column -> column.source().equals(source))
                .map(SourceColumn::name)
                .toList();
        return schema.uniqueKeys().stream().anyMatch(given::containsAll);
    }

    /** Whether a table is mentioned more than once. */
    public boolean isAlsoRead(LogicalTable table) {
        return analysis.names.uses.stream()
                        .filter(use -> use.table().equals(table))
                        .count()
                > 1;
    }

    /** Whether another table, at any depth, goes by the same name. */
    public boolean isNameShared(Written table) {
        return analysis.names.blocks.stream()
                .flatMap(block -> block.relation().sources().stream())
                .anyMatch(source ->
                        !source.equals(table.use.source()) && source.name().equalsIgnoreCase(table.name()));
    }

    public SourceColumn assigned(Statement.Assignment assignment) {
        Expression.Column name = assignment.column();
        SourceColumn column = meaning(name);
        if (column == null) {
            boolean ambiguous = analysis.inserted == null && joins() && queryMayHave(name);
            throw (ambiguous ? ErrorCode.AMBIGUOUS_COLUMN : ErrorCode.UNKNOWN_COLUMN).exception(name.name(), "SET");
        }
        return column;
    }

    /** The column that an expression is, if that is certain. */
    public @Nullable SourceColumn meaning(Expression expression) {
        return expression instanceof Expression.Column
                ? meaning(expression.span().from())
                : null;
    }

    /** The same for the name that starts at a token, at any depth. */
    public @Nullable SourceColumn meaning(int token) {
        return analysis.names.resolved.get(token);
    }

    /** Whether a column belongs to a table in the outermost block's own list. */
    public boolean isOutermost(SourceColumn column) {
        return analysis.top.relation().sources().contains(column.source());
    }

    /** Whether a table in the outermost block's own list has a column of this name, or may have. */
    public boolean queryMayHave(Expression.Column name) {
        return analysis.top.scope().mayHave(name);
    }

    /** The columns of an INSERT's query; none unless it is one block whose columns are all known. */
    public List<Output> outputs() {
        List<Block.Output> outputs =
                statement instanceof Statement.Insert insert && insert.aligned() ? analysis.top.outputs() : null;
        return outputs == null
                ? List.of()
                : outputs.stream()
                        .map(each -> new Output(each.expression(), each.column()))
                        .toList();
    }
}
