package io.shardline.routing.gather;

import com.google.common.base.CharMatcher;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The columns that an evaluation may name. A name that is not certainly one table's is kept in every table that has it,
 * so that the server finds it ambiguous, or prefers it to an alias, as it would with the real tables.
 */
final class NeededColumns {
    private final Set<String> names = new HashSet<>();
    private final Multimap<Source, String> resolved = HashMultimap.create();
    private final Set<Source> whole = new HashSet<>();
    private final List<Edit> blanks = new ArrayList<>();
    private boolean all;

    private NeededColumns() {}

    /** @param read the tokens that the evaluation has */
    static NeededColumns of(Subject subject, BitSet read) {
        NeededColumns needed = new NeededColumns();
        BitSet open = (BitSet) read.clone();
        Map<Block, Source> readers = new HashMap<>();
        subject.analysis.blocks().stream()
                .filter(block -> read.get(block.select().head().from()))
                .forEach(block -> {
                    Source reader = plainReader(subject, block);
                    if (reader != null) {
                        readers.put(block, reader);
                        block.select().items().stream()
                                .filter(item -> isCopy(subject, item, block))
                                .forEach(item -> open.clear(
                                        item.span().from(), item.span().to()));
                    }
                });
        for (Expression.Column name : subject.analysis.columns()) {
            SourceColumn column = subject.column(name);
            if (column != null && open.get(name.span().from())) {
                needed.resolved.put(column.source(), column.name());
                open.clear(name.span().from(), name.span().to());
            }
        }
        needed.addNames(subject.tokens, open);
        subject.analysis.blocks().stream()
                .filter(block -> !onlyExists(subject, block))
                .sorted(Comparator.comparingInt(block -> depth(block, readers)))
                .forEach(block -> needed.addItems(subject, block, readers.get(block)));
        return needed;
    }

    /** The derived table that a block is, if that alone sees the block's columns, and only by their names. */
    private static @Nullable Source plainReader(Subject subject, Block block) {
        Block.Reader reader = block.reader();
        Query.Select select = block.select();
        if (reader == null || select.source().to() < select.span().to() || select.distinct() || block.aggregates()) {
            return null;
        }
        Source source = reader.source();
        List<SourceColumn> columns = source.allColumns();
        boolean renamed = source.syntax() instanceof From.Derived derived
                ? !derived.columns().isEmpty()
                : source.syntax() instanceof From.Table read
                        && !subject.commonTable(read).columns().isEmpty();
        return block.equals(source.definition())
                        && !renamed
                        && columns != null
                        && columns.stream()
                                        .map(column -> column.name().toLowerCase(Locale.ROOT))
                                        .distinct()
                                        .count()
                                == columns.size()
                ? source
                : null;
    }

    private static boolean isCopy(Subject subject, SelectItem item, Block block) {
        SourceColumn column = subject.column(item.expression());
        return column != null && column.source().block().equals(block);
    }

    private static int depth(Block block, Map<Block, Source> readers) {
        Source reader = readers.get(block);
        return reader == null ? 0 : 1 + depth(reader.block(), readers);
    }

    /** @param reader its {@link #plainReader}, whose needs are known by now */
    private void addItems(Subject subject, Block block, @Nullable Source reader) {
        for (SelectItem item : block.select().items()) {
            SourceColumn copied = subject.column(item.expression());
            if (item.expression() instanceof Expression.Star star) {
                List<SourceColumn> columns = block.expand(star);
                if (columns == null) {
                    whole.addAll(block.sources());
                } else {
                    columns.stream()
                            .filter(column ->
                                    reader == null || has(reader, column.name()) || column.equals(columns.get(0)))
                            .forEach(column -> resolved.put(column.source(), column.name()));
                }
            } else if (reader != null && copied != null && isCopy(subject, item, block)) {
                String name = item.alias() != null ? item.alias() : copied.name();
                if (has(reader, name)) {
                    resolved.put(copied.source(), copied.name());
                } else {
                    blanks.add(
                            Edit.Text.of(item.span(), " NULL AS " + SqlText.quoteName(name), subject.tokens.dialect()));
                }
            }
        }
    }

    /** The edits that put NULL in place of the columns of derived tables that nothing reads. */
    List<Edit> blanks() {
        return blanks;
    }

    /** For a statement that is known only by its tokens. */
    static NeededColumns of(Tokens tokens) {
        NeededColumns needed = new NeededColumns();
        BitSet open = new BitSet();
        open.set(0, tokens.count());
        needed.addNames(tokens, open);
        needed.all |=
                open.stream().anyMatch(i -> tokens.is(i, "TABLE") || (tokens.is(i, "*") && !tokens.is(i - 1, "(")));
        return needed;
    }

    private void addNames(Tokens tokens, BitSet open) {
        open.stream().filter(i -> tokens.kind(i).isName()).forEach(i -> {
            names.add(tokens.name(i).toLowerCase(Locale.ROOT));
            all |= tokens.is(i, "NATURAL") || !isAscii(tokens.name(i));
        });
    }

    /** The servers ignore accents in some lookups. */
    private static boolean isAscii(String name) {
        return CharMatcher.ascii().matchesAllOf(name);
    }

    private static boolean onlyExists(Subject subject, Block block) {
        Query.Select select = block.select();
        return subject.isOperandOfExists(block)
                && select.source().to() == select.span().to()
                && !select.distinct();
    }

    private boolean has(@Nullable Source source, String column) {
        return all
                || whole.contains(source)
                || resolved.get(source).stream().anyMatch(column::equalsIgnoreCase)
                || names.contains(column.toLowerCase(Locale.ROOT))
                || !isAscii(column);
    }

    List<ColumnSchema> of(TableSchema schema, @Nullable Source source) {
        return schema.columns().stream()
                .filter(column -> has(source, column.name()))
                .toList();
    }
}
