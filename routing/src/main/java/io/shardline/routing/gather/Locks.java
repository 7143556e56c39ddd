package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Clauses;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.rewrite.Edit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Moves the locking clauses of a statement to the queries of its inputs. */
final class Locks {
    private Locks() {}

    /** Every locking clause, each with those that follow it at once. */
    static List<Span> clauses(Tokens tokens) {
        List<Span> clauses = new ArrayList<>();
        for (int i = 0; i < tokens.count(); i = Math.max(i + 1, Clauses.afterLocking(tokens, i))) {
            if (Syntax.startsLocking(tokens, i)) {
                clauses.add(new Span(i, Clauses.afterLocking(tokens, i)));
            }
        }
        return clauses;
    }

    static List<Edit> removal(Tokens tokens) {
        return clauses(tokens).stream()
                .<Edit>map(clause -> Edit.Text.of(clause, "", tokens.dialect()))
                .toList();
    }

    /** Whether a block's own text has all the locks that apply to it. */
    static boolean standsAlone(Subject subject, Block block) {
        return applying(subject, block).isEmpty() || !block.select().locking().isEmpty();
    }

    /** The clause, after a space, under which a table is read; {@link Sql#NONE} if there is none. */
    static Sql of(Subject subject, Source source) {
        return of(subject.tokens, applying(subject, source.block()), source.name());
    }

    static Sql of(Tokens tokens, Span clauses, String table) {
        for (int start = clauses.from(); start < clauses.to(); ) {
            int end = Syntax.find(tokens, new Span(start + 1, clauses.to()), i -> Syntax.startsLocking(tokens, i));
            if (!tokens.is(start + 2, "OF")) {
                return Sql.text(" ").then(Sql.copy(start, end));
            }
            int after = start + 2;
            boolean named = false;
            do {
                after = Syntax.endOfName(tokens, after + 1);
                named |= tokens.name(after - 1).equalsIgnoreCase(table);
            } while (tokens.is(after, ","));
            if (named) {
                return Sql.text(" ").then(Sql.copy(start, start + 2)).then(" ").then(Sql.copy(after, end));
            }
            start = end;
        }
        return Sql.NONE;
    }

    /** Its own clause, or one that follows parentheses and so is no block's, or that of the block that reads it, as it may a view. */
    private static Span applying(Subject subject, Block block) {
        Tokens tokens = subject.tokens;
        Query.Select select = block.select();
        if (!select.locking().isEmpty() || !subject.analysis.traits().locking()) {
            return select.locking();
        }
        Set<Span> owned = subject.analysis.blocks().stream()
                .map(each -> each.select().locking())
                .collect(Collectors.toSet());
        Optional<Span> loose = clauses(tokens).stream()
                .filter(clause -> !owned.contains(clause))
                .findFirst();
        if (loose.isPresent()) {
            return loose.get();
        }
        Block.Reader reader = block.reader();
        return reader == null
                ? select.locking()
                : applying(subject, reader.source().block());
    }
}
