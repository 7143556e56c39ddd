package io.shardline.routing.insert;

import com.google.common.collect.Lists;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.transfer.Passage;
import io.shardline.routing.transfer.Transfer;
import io.shardline.routing.transfer.WriteReads;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has a SELECT compute, once and in their order, the values that the shards cannot evaluate or that the proxy must know,
 * and inserts the rows with literals in their place. Of a value that reads its own row, only the subqueries are computed.
 */
final class ComputedValues {
    private static final int PER_QUERY = 200;

    /** @param span what the result replaces; empty if it is a default that the row does not name */
    private record Item(int row, int position, Span span, Passage selected, Transfer transfer) {}

    private final Given given;
    private final Tokens tokens;
    private final Body body;
    private final List<String> names;
    private final List<Item> items = new ArrayList<>();

    /** @param assigns whether the rows assign variables, which all of them must then read in turn */
    ComputedValues(Given given, Rows rows, boolean assigns) {
        this.given = given;
        this.tokens = given.tokens();
        this.body = given.body();
        this.names = new ArrayList<>(given.columns().names());
        given.target().needed().stream()
                .filter(name ->
                        given.columns().position(name) < 0 && given.target().clockDefault(name) != null)
                .forEach(names::add);
        for (int row = 0; row < body.rows(); row++) {
            for (int position = 0; position < names.size(); position++) {
                ColumnSchema column = given.target().column(names.get(position));
                boolean needed = given.target().needed().contains(column.name())
                        && rows.column(column.name()).of(row) == null;
                if (position >= body.width() || body.isDefault(row, position)) {
                    addDefault(row, position, needed ? given.target().clockDefault(column.name()) : null);
                } else {
                    add(row, position, column, needed, assigns);
                }
            }
        }
    }

    private void addDefault(int row, int position, @Nullable String clock) {
        if (clock != null) {
            items.add(new Item(row, position, new Span(0, 0), Passage.text(clock), Transfer.AS_SHOWN));
        }
    }

    private void add(int row, int position, ColumnSchema column, boolean needed, boolean assigns) {
        Span value = body.value(row, position);
        Expressions held = Expressions.of(tokens, value.from(), value.to());
        boolean shares = assigns
                && IntStream.range(value.from(), value.to()).anyMatch(i -> tokens.kind(i) == TokenKind.USER_VARIABLE);
        if (!needed && !shares && !held.needQuery(given.table()) && !held.differIn(given.table())) {
            return;
        }
        if (!given.readsRow(row, position)) {
            add(row, position, value, Transfer.of(tokens, value, column));
            return;
        }
        for (int at = value.from(); at < value.to(); at++) {
            if (tokens.is(at, "(") && InsertPlanner.startsQuery(tokens, at + 1)) {
                if (Stream.of("IN", "ANY", "SOME", "ALL").anyMatch(tokens.word(at - 1)::equals)) {
                    return;
                }
                int from = tokens.is(at - 1, "EXISTS") ? at - 1 : at;
                at = tokens.closing(at);
                add(row, position, new Span(from, at + 1), Transfer.AS_SHOWN);
            }
        }
    }

    private void add(int row, int position, Span span, Transfer transfer) {
        if (InsertPlanner.startsQuery(tokens, span.from())) {
            throw tokens.syntaxError(span.from());
        }
        // In parentheses, only an expression is accepted, and not an alias or a FROM after it.
        Passage value = WriteReads.locking(tokens, span).within("(" + Passage.HOLE + ")");
        items.add(new Item(row, position, span, transfer.select(value), transfer));
    }

    boolean isEmpty() {
        return items.isEmpty();
    }

    Route route() {
        List<Tokens> queries = Lists.partition(items, PER_QUERY).stream()
                .map(some -> Passage.text("SELECT ")
                        .then(Passage.join(", ", Lists.transform(some, Item::selected)))
                        .statement(tokens, given.session()))
                .toList();
        return new Route.Atomic(new Route.Queries(queries, "insert the rows with these values", this::insert));
    }

    private Route insert(List<StoredRows> results) {
        Map<List<Integer>, List<Passage.Patch>> computed = new HashMap<>();
        Iterator<Item> remaining = items.iterator();
        for (StoredRows result : results) {
            List<byte @Nullable []> values =
                    WriteReads.checked(result, tokens).iterator().next();
            for (int i = 0; i < values.size(); i++) {
                Item item = remaining.next();
                String literal = item.transfer()
                        .literals(result.columns().get(i), tokens.dialect())
                        .apply(values.get(i));
                computed.computeIfAbsent(List.of(item.row(), item.position()), cell -> new ArrayList<>())
                        .add(new Passage.Patch(item.span(), " (" + literal + ")"));
            }
        }
        return given.restated(
                names,
                (row, position) -> {
                    List<Passage.Patch> patches = computed.get(List.of(row, position));
                    if (patches == null) {
                        return null;
                    }
                    return patches.get(0).span().isEmpty()
                            ? patches.get(0).replacement()
                            : Passage.of(body.value(row, position), patches);
                },
                row -> false,
                Portion.Stage.COMPUTED);
    }
}
