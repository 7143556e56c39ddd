package io.shardline.routing.rewrite;

import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.SessionView;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** All the changes that turn a statement of one shape into shard SQL, in the order of the text. */
public final class Edits {
    private final Span statement;
    private final Edit[] edits;
    private final int[] listOpens;
    private final int[] listCloses;

    /** Orders the changes, and adds the labels of those select items that they touch. */
    public Edits(Tokens tokens, Collection<Edit> changes, Collection<Edit.Label> labels) {
        List<Edit> all = new ArrayList<>(changes);
        NavigableSet<Integer> changed = new TreeSet<>();
        changes.stream()
                .filter(edit -> !edit.span().isEmpty())
                .forEach(edit -> changed.add(edit.span().from()));
        for (Edit.Label label : labels) {
            if (!changed.subSet(label.item().from(), label.item().to()).isEmpty()) {
                all.add(label);
            }
        }
        all.sort(Comparator.comparingInt((Edit edit) -> edit.span().from())
                .thenComparingInt(edit -> edit.span().to()));
        this.statement = new Span(0, tokens.count());
        this.edits = all.toArray(Edit[]::new);

        List<Span> lists = new ArrayList<>();
        for (int i = 0; i < tokens.count(); i++) {
            int end = Syntax.afterConstantList(tokens, i);
            if (end > i) {
                lists.add(new Span(i, end));
            }
        }
        this.listOpens = lists.stream().mapToInt(Span::from).toArray();
        this.listCloses = lists.stream().mapToInt(list -> list.to() - 1).toArray();
    }

    /** The edits that put the session's own values in place of DATABASE(), LAST_INSERT_ID() and the like. */
    public static List<Edit> sessionValues(Tokens tokens) {
        List<Edit> edits = new ArrayList<>();
        for (int i = 0; i < tokens.count(); i++) {
            SessionReference reference = SessionReference.at(tokens, i);
            if (reference != null) {
                edits.add(new Edit.SessionValue(new Span(i, i + reference.tokenCount()), reference));
            }
        }
        return edits;
    }

    public Execution bind(Tokens tokens, SessionView session) {
        return new Execution(tokens, session, listOpens, listCloses);
    }

    /** The whole statement, for one target. */
    public byte[] write(Execution execution, Target target) {
        return new ShardSql(this, execution, target).copy(statement).toBytes();
    }

    int size() {
        return edits.length;
    }

    Edit get(int index) {
        return edits[index];
    }

    /** The index of the first edit that starts at a token or later. */
    int firstFrom(int token) {
        int low = 0;
        int high = edits.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (edits[middle].span().from() < token) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
