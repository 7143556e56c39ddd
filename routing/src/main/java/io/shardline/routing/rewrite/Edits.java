package io.shardline.routing.rewrite;

import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.SessionView;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** All the changes that turn a statement of one shape into shard SQL, in the order of the text. */
public final class Edits {
    static final Edits NONE = new Edits(new Span(0, 0), new int[0], new int[0], List.of(), List.of());

    private final Span statement;
    private final Edit[] edits;
    private final int[] listOpens;
    private final int[] listCloses;
    private final List<Edit> changes;
    private final List<Edit.Label> labels;

    /** Orders the changes, and adds the labels of those select items that they touch. */
    public Edits(Tokens tokens, Collection<Edit> changes, Collection<Edit.Label> labels) {
        List<Span> lists = new ArrayList<>();
        for (int i = 0; i < tokens.count(); i++) {
            int end = Syntax.afterConstantList(tokens, i);
            if (end > i) {
                lists.add(new Span(i, end));
            }
        }
        this.statement = new Span(0, tokens.count());
        this.listOpens = lists.stream().mapToInt(Span::from).toArray();
        this.listCloses = lists.stream().mapToInt(list -> list.to() - 1).toArray();
        this.changes = List.copyOf(changes);
        this.labels = List.copyOf(labels);
        this.edits = ordered(changes, labels);
    }

    private Edits(Span statement, int[] listOpens, int[] listCloses, List<Edit> changes, List<Edit.Label> labels) {
        this.statement = statement;
        this.listOpens = listOpens;
        this.listCloses = listCloses;
        this.changes = changes;
        this.labels = labels;
        this.edits = ordered(changes, labels);
    }

    private static Edit[] ordered(Collection<Edit> changes, Collection<Edit.Label> labels) {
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
        return all.toArray(Edit[]::new);
    }

    /** These edits and further ones, which do not overlap each other. Those that lie in a replaced span are dropped. */
    public Edits with(Collection<? extends Edit> replacements) {
        BitSet replaced = new BitSet();
        replacements.forEach(
                edit -> replaced.set(edit.span().from(), edit.span().to()));
        List<Edit> all = new ArrayList<>(replacements);
        changes.stream().filter(edit -> !replaced.get(edit.span().from())).forEach(all::add);
        // An item lies in a replaced span if the SELECT or comma before it does.
        return new Edits(
                statement,
                listOpens,
                listCloses,
                all,
                labels.stream()
                        .filter(label -> !replaced.get(label.item().from() - 1))
                        .toList());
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

    /** All tokens of the planned statement. */
    public Span statement() {
        return statement;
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
