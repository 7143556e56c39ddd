package io.shardline.routing.transfer;

import com.google.common.base.Splitter;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.scan.Splice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** SQL made of the client's tokens and the proxy's own text. It holds for every statement of one shape. */
public final class Passage {

    /** Marks the places for a passage in the text {@linkplain #within around} it. No name can have it. */
    public static final String HOLE = "\0";

    /** Passages that are put into each other several times over grow exponentially. */
    private static final int MAX_PARTS = 100_000;

    private static final Span NO_TOKENS = new Span(0, 0);

    /** Stands in place of a span; for an empty one, before its position. */
    public record Patch(Span span, Passage replacement) {
        public Patch(Span span, String replacement) {
            this(span, text(replacement));
        }
    }

    private record Part(Span tokens, String text, boolean onlyWithGapLocks) {}

    private final List<Part> parts;

    private Passage(List<Part> parts) {
        if (parts.size() > MAX_PARTS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("its values read each other too many times");
        }
        this.parts = parts;
    }

    public static Passage text(String sql) {
        return new Passage(List.of(new Part(NO_TOKENS, sql, false)));
    }

    /** Text that is left out under READ COMMITTED. */
    static Passage withGapLocks(String sql) {
        return new Passage(List.of(new Part(NO_TOKENS, sql, true)));
    }

    public static Passage of(Span span) {
        return new Passage(List.of(new Part(span, "", false)));
    }

    /** The patches must lie within the span, and not overlap. Those at one position keep their order. */
    public static Passage of(Span span, Collection<Patch> patches) {
        List<Patch> ordered = new ArrayList<>(patches);
        ordered.sort(Comparator.comparingInt((Patch patch) -> patch.span().from())
                .thenComparingInt(patch -> patch.span().to()));
        List<Passage> pieces = new ArrayList<>();
        int copied = span.from();
        for (Patch patch : ordered) {
            pieces.add(of(new Span(copied, patch.span().from())));
            pieces.add(patch.replacement());
            copied = patch.span().to();
        }
        pieces.add(of(new Span(copied, span.to())));
        return join("", pieces);
    }

    public static Passage join(String separator, List<Passage> passages) {
        List<Part> parts = new ArrayList<>();
        for (Passage passage : passages) {
            if (!parts.isEmpty() && !separator.isEmpty()) {
                parts.add(new Part(NO_TOKENS, separator, false));
            }
            parts.addAll(passage.parts);
        }
        return new Passage(parts);
    }

    public Passage then(Passage next) {
        return join("", List.of(this, next));
    }

    public Passage then(String sql) {
        return then(text(sql));
    }

    /** A text with this passage in each of its {@linkplain #HOLE holes}. */
    public Passage within(String template) {
        List<Passage> pieces = new ArrayList<>();
        for (String text : Splitter.on(HOLE).split(template)) {
            pieces.add(this);
            pieces.add(text(text));
        }
        return join("", pieces.subList(1, pieces.size()));
    }

    /** For a statement of the shape that the passage was made for. */
    public Splice write(Splice sql, Execution execution) {
        return write(sql, execution::span, execution.session());
    }

    public Tokens statement(Execution execution) {
        Tokens tokens = execution.tokens();
        return Lexer.lex(
                write(new Splice(tokens, execution.session()), execution).toBytes(), 0, tokens.dialect());
    }

    /** For the very statement that the passage was made for. */
    public byte[] toBytes(Tokens tokens, SessionView session) {
        return write(new Splice(tokens, session), UnaryOperator.identity(), session)
                .toBytes();
    }

    public Tokens statement(Tokens tokens, SessionView session) {
        return Lexer.lex(toBytes(tokens, session), 0, tokens.dialect());
    }

    private Splice write(Splice sql, UnaryOperator<Span> position, SessionView session) {
        for (Part part : parts) {
            if (!part.tokens().isEmpty()) {
                Span span = position.apply(part.tokens());
                sql.copy(span.from(), span.to());
            } else if (!part.text().isEmpty() && (!part.onlyWithGapLocks() || session.locksGaps())) {
                sql.text(part.text());
            }
        }
        return sql;
    }
}
