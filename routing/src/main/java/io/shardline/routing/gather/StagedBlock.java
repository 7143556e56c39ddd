package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.stage.ResultTypes;
import io.shardline.routing.stage.StagedColumn;
import io.shardline.routing.stage.StagedTable;
import io.shardline.routing.stage.Staging;
import io.shardline.routing.stage.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts the fetched rows of a {@link BlockInput} in the block's place. */
final class StagedBlock {
    private static final int MAX_COLUMN_NAME = 64;

    /** Keeps a server from merging a derived table into its reader, which it would not do with the original. */
    private static final String NO_MERGING = "LIMIT 18446744073709551615 ";

    private final Block block;
    private final BlockItems items;
    private final int keyword;
    private final List<List<String>> indexes = new ArrayList<>();

    /** The derived table that the staged one replaces as a whole; null if a select list must stay. */
    private final From.@Nullable Derived replaced;

    StagedBlock(Subject subject, Block block, BlockItems items) {
        this.block = block;
        this.items = items;
        this.keyword = Syntax.find(subject.tokens, block.select().head(), i -> subject.tokens.is(i, "SELECT"));
        Block.Reader reader = block.reader();
        this.replaced = reader != null
                        && block.equals(reader.source().definition())
                        && reader.source().syntax() instanceof From.Derived derived
                        && derived.columns().isEmpty()
                        && isOneValueEach()
                ? derived
                : null;
    }

    private List<Block.Output> outputs() {
        return Objects.requireNonNull(block.outputs());
    }

    /** Whether each output is one staged value, and has a name that a table's column can have. */
    private boolean isOneValueEach() {
        long names = outputs().stream()
                .flatMap(output -> Stream.ofNullable(output.name()))
                .filter(name -> !name.isEmpty() && name.length() <= MAX_COLUMN_NAME && name.equals(name.strip()))
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .count();
        return names == outputs().size() && names == items.valueOfOutput.size() && names == items.values.size();
    }

    private String nameOf(int value) {
        return replaced == null
                ? BlockItems.nameOf(value)
                : Objects.requireNonNull(outputs().get(value).name());
    }

    /** A server makes its own indexes on a derived table. */
    void index(int output) {
        if (replaced != null) {
            indexes.add(List.of(nameOf(output)));
        }
    }

    List<Edit> edits(Fetched fetched, List<LogicalTable> tables, Staging staging, Execution execution) {
        ResultTypes types = fetched.types(tables, execution);
        List<StagedColumn> columns = new ArrayList<>();
        for (BlockItems.Value value : items.values) {
            ValueType type = value.type() != null ? value.type() : types.of(value.position());
            columns.add(new StagedColumn(nameOf(columns.size()), type, origin(columns.size()), false));
        }
        StoredRows rows = fetched.project(
                items.values.stream().map(BlockItems.Value::position).toList());
        String table = staging.reference(new StagedTable(columns, indexes, List.of(), List.of(rows)));

        Dialect dialect = execution.tokens().dialect();
        if (replaced != null) {
            return List.of(Edit.Text.of(
                    replaced.span(), " " + table + " AS " + SqlText.quoteName(replaced.alias()) + " ", dialect));
        }
        Span span = block.select().span();
        List<Edit> edits = new ArrayList<>();
        if (keyword > span.from()) {
            edits.add(Edit.Text.of(new Span(span.from(), keyword), "", dialect));
        }
        items.rewrites.forEach(rewrite -> edits.add(Edit.Text.of(rewrite.span(), " " + rewrite.sql() + " ", dialect)));
        String from = " FROM " + table + " AS `rows` " + (items.materialized ? NO_MERGING : "");
        edits.add(Edit.Text.of(new Span(block.select().source().from(), span.to()), from, dialect));
        return edits;
    }

    /** Partial groups stand in for the client's tables, so the result's metadata shows their aliases. */
    private StagedColumn.@Nullable Origin origin(int value) {
        SourceColumn column = replaced != null ? outputs().get(value).column() : null;
        TableUse use = column == null ? null : column.source().use();
        return column == null || use == null
                ? null
                : new StagedColumn.Origin(
                        use.table().database(),
                        use.table().name(),
                        block.select().isPartial() ? column.qualifier() : null,
                        column.name());
    }
}
