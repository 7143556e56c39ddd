package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the statements that a server is likely to reject, and that can be tried over empty tables to see if it does. */
final class Doubts {
    private Doubts() {}

    static boolean isDoubtful(Subject subject) {
        return subject.isPure(subject.all())
                && !subject.hasWord(subject.all(), "AGAINST", "DEFAULT", "DO")
                && (hasDoubtfulName(subject) || limitsASet(subject) || limitsABareBranch(subject));
    }

    /** Servers reject LIMIT under IN, ANY and ALL, but would not see it once the shards have applied it. */
    private static boolean limitsASet(Subject subject) {
        Tokens tokens = subject.tokens;
        Stream<Query.Select> branches = subject.analysis.compounds().stream()
                .filter(compound -> compound.branches().stream().anyMatch(branch -> branch.limit() != null))
                .map(Query::first);
        Stream<Query.Select> selects =
                subject.analysis.blocks().stream().map(Block::select).filter(select -> select.limit() != null);
        return Stream.concat(branches, selects).anyMatch(select -> {
            int before = select.span().from() - 1;
            while (tokens.is(before, "(")) {
                before--;
            }
            return subject.isQuantifier(before);
        });
    }

    /** The same goes for a LIMIT before UNION without parentheses, which the parser takes. */
    private static boolean limitsABareBranch(Subject subject) {
        return subject.analysis.compounds().stream()
                .flatMap(compound -> compound.branches().stream())
                .anyMatch(branch -> branch instanceof Query.Select select
                        && select.limit() != null
                        && !subject.tokens.is(select.span().to(), ")"));
    }

    private static boolean hasDoubtfulName(Subject subject) {
        Set<String> selected = subject.analysis.blocks().stream()
                .flatMap(block -> Stream.ofNullable(block.outputs()).flatMap(List::stream))
                .filter(output -> output.column() != null || !(output.expression() instanceof Expression.Column))
                .flatMap(output -> Stream.ofNullable(output.name()))
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        return subject.analysis.columns().stream()
                .anyMatch(name -> subject.column(name) == null
                        && !selected.contains(name.name().toLowerCase(Locale.ROOT)));
    }
}
