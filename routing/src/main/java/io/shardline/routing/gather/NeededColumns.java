package io.shardline.routing.gather;

import com.google.common.base.CharMatcher;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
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
    private boolean all;

    private NeededColumns() {}

    /** @param read the tokens that the evaluation has */
    static NeededColumns of(Subject subject, BitSet read) {
        NeededColumns needed = new NeededColumns();
        BitSet open = (BitSet) read.clone();
        for (Expression.Column name : subject.analysis.columns()) {
            SourceColumn column = subject.column(name);
            if (column != null && read.get(name.span().from())) {
                needed.resolved.put(column.source(), column.name());
                open.clear(name.span().from(), name.span().to());
            }
        }
        needed.addNames(subject.tokens, open);
        for (Block block : subject.analysis.blocks()) {
            for (SelectItem item : block.select().items()) {
                if (item.expression() instanceof Expression.Star star && !onlyExists(subject, block)) {
                    needed.addStar(block, star);
                }
            }
        }
        return needed;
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
        return subject.isOperandOf(block, "EXISTS")
                && select.source().to() == select.span().to()
                && !select.distinct();
    }

    private void addStar(Block block, Expression.Star star) {
        List<SourceColumn> columns = block.expand(star);
        if (columns == null) {
            whole.addAll(block.sources());
        } else {
            columns.forEach(column -> resolved.put(column.source(), column.name()));
        }
    }

    List<ColumnSchema> of(TableSchema schema, @Nullable Source source) {
        return schema.columns().stream()
                .filter(column -> all
                        || whole.contains(source)
                        || resolved.containsEntry(source, column.name())
                        || names.contains(column.name().toLowerCase(Locale.ROOT))
                        || !isAscii(column.name()))
                .toList();
    }
}
