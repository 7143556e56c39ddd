package io.shardline.routing.insert;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.transfer.Counts;
import io.shardline.routing.transfer.Passage;
import io.shardline.routing.transfer.TableCopy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A REPLACE, IGNORE or upsert done as a server does it, one row after another, by plain logical statements: find the rows
 * that it conflicts with, wherever they lie; delete or update those; insert. It serves every form, at several round
 * trips a row.
 */
final class RowByRow {
    private static final int KEY_NAME = 2;

    private final Given given;
    private final Tokens tokens;
    private final TableSchema schema;
    private final RehearsedRows rehearsed;
    private final TableCopy copy;
    private final InsertTally tally = new InsertTally();
    private final Map<Span, ColumnSchema> insertedValues;
    private Iterator<List<byte @Nullable []>> rows = Collections.emptyIterator();
    private List<String> keyOrder = List.of();

    RowByRow(Given given) {
        this.given = given;
        this.tokens = given.tokens();
        this.schema = given.target().schema();
        this.rehearsed = new RehearsedRows(given);
        this.copy = rehearsed.copy();
        this.insertedValues = new HashMap<>();
        given.body()
                .insertedValues(given.columns())
                .forEach((span, name) -> insertedValues.put(span, given.target().column(name)));
    }

    Route route() {
        if (given.body().returnsRows() && !given.body().updates().isEmpty()) {
            throw ErrorCode.UNSUPPORTED.exception("RETURNING in an upsert that must run row by row");
        }
        return rehearsed.rehearse(stored -> {
            rows = stored.iterator();
            return next();
        });
    }

    private Route next() {
        if (!rows.hasNext()) {
            return tally.done(given.portion());
        }
        List<byte @Nullable []> row = withoutZeroId(rows.next());
        if (given.head().replaces()) {
            return replace(row);
        }
        return given.body().updates().isEmpty() ? insert(row) : upsert(row);
    }

    /** An id that is still to be generated conflicts with none. */
    private List<byte @Nullable []> withoutZeroId(List<byte @Nullable []> stored) {
        List<byte @Nullable []> row = new ArrayList<>(stored);
        ColumnSchema id = schema.autoIncrement();
        if (id != null
                && !tokens.dialect().has(SqlMode.NO_AUTO_VALUE_ON_ZERO)
                && copy.literal(row, id).matches("0+")) {
            row.set(schema.columns().indexOf(id), null);
        }
        return row;
    }

    private Route insert(List<byte @Nullable []> row) {
        int index = (int) tally.records();
        Tokens insert = Passage.text(given.portion().at(Portion.Stage.STORED).comment(index) + "INSERT " + ignore()
                        + "INTO " + copy.logicalName() + " (" + Columns.quoted(rehearsed.names()) + ") VALUES "
                        + rehearsed.values(row, index))
                .then(Passage.of(new Span(given.body().returningAt(), tokens.count())))
                .statement(tokens, given.session());
        return new Route.Change(insert, true, changed -> {
            tally.add(1, changed);
            return next();
        });
    }

    private String ignore() {
        return given.head().ignores() ? "IGNORE " : "";
    }

    private Route replace(List<byte @Nullable []> row) {
        List<String> keys =
                copy.conflicts(row).stream().filter(key -> !key.isEmpty()).toList();
        if (keys.isEmpty() || schema.uniqueKeys().size() > 1) {
            return delete(keys, true, row);
        }
        // A server overwrites the row that it meets on its last key, and does not count it if nothing changes.
        return new Route.Query(
                locking(copy.selectList(), keys.get(0)),
                "replace this row",
                false,
                found -> found.count() == 0
                        ? insert(row)
                        : delete(keys, !isSame(found.iterator().next(), row), row));
    }

    private boolean isSame(List<byte @Nullable []> old, List<byte @Nullable []> row) {
        return IntStream.range(0, old.size())
                .allMatch(i -> schema.columns().get(i).generated() || Arrays.equals(old.get(i), row.get(i)));
    }

    private Route delete(List<String> keys, boolean counts, List<byte @Nullable []> row) {
        if (keys.isEmpty()) {
            return insert(row);
        }
        Tokens delete = Lexer.lex("DELETE FROM " + copy.logicalName() + " WHERE " + keys.get(0), tokens.dialect());
        return new Route.Change(delete, false, deleted -> {
            long count = counts ? deleted.affectedRows() : 0;
            tally.add(0, count, count);
            return delete(keys.subList(1, keys.size()), counts, row);
        });
    }

    private Tokens locking(String selectList, String condition) {
        return Lexer.lex(
                "SELECT " + selectList + " FROM " + copy.logicalName() + " WHERE " + condition + " FOR UPDATE",
                tokens.dialect());
    }

    /** A row that stands in the way of the inserted one, on the unique key of this index. */
    private record Conflict(int key, String condition, long id) {}

    private Route upsert(List<byte @Nullable []> row) {
        List<String> conditions = copy.conflicts(row);
        int[] keys = IntStream.range(0, conditions.size())
                .filter(key -> !conditions.get(key).isEmpty())
                .toArray();
        ColumnSchema id = schema.autoIncrement();
        String selected = id == null ? "0" : "CAST(" + SqlText.quoteName(id.name()) + " AS SIGNED)";
        List<Tokens> queries = Arrays.stream(keys)
                .mapToObj(key -> locking(selected, conditions.get(key)))
                .toList();
        return new Route.Queries(queries, "update the row that is found, or else insert", found -> {
            List<Conflict> conflicts = new ArrayList<>();
            for (int i = 0; i < keys.length; i++) {
                for (List<byte @Nullable []> holder : Iterables.limit(found.get(i), 1)) {
                    conflicts.add(new Conflict(keys[i], conditions.get(keys[i]), Long.parseLong(text(holder, 0))));
                }
            }
            return conflicts.isEmpty() ? insert(row) : updateFirst(conflicts, row);
        });
    }

    private static String text(List<byte @Nullable []> row, int column) {
        return new String(Objects.requireNonNull(row.get(column)), StandardCharsets.UTF_8);
    }

    /** A server tries the primary key first, and the others in the order in which it lists them. */
    private Route updateFirst(List<Conflict> conflicts, List<byte @Nullable []> row) {
        Conflict first = conflicts.get(0);
        if (conflicts.size() == 1 || schema.isPrimary(schema.uniqueKeys().get(first.key()))) {
            return update(first, row);
        }
        if (!keyOrder.isEmpty()) {
            return update(
                    Collections.min(
                            conflicts,
                            Comparator.comparingInt(each ->
                                    keyOrder.indexOf(schema.uniqueKeyNames().get(each.key())))),
                    row);
        }
        Tokens show = Lexer.lex("SHOW INDEX FROM " + copy.logicalName(), tokens.dialect());
        return new Route.Query(show, "update the row that the first of these keys finds", false, listed -> {
            keyOrder = Streams.stream(listed).map(part -> text(part, KEY_NAME)).toList();
            return updateFirst(conflicts, row);
        });
    }

    private Route update(Conflict conflict, List<byte @Nullable []> row) {
        List<Passage.Patch> values = new ArrayList<>();
        insertedValues.forEach((span, column) -> {
            String literal = copy.literal(row, column);
            boolean isId =
                    column.autoIncrement() || column.equals(given.target().uuid());
            if (column.generated() || (isId && literal.equals("NULL"))) {
                throw ErrorCode.UNSUPPORTED.exception(
                        "VALUES(" + column.name() + "), which is generated, in this upsert");
            }
            if (TableCopy.hasDoubtfulDefault(column)
                    && given.body()
                            .isDefault((int) tally.records(), given.columns().position(column.name()))) {
                throw TableCopy.doubted(column);
            }
            values.add(new Passage.Patch(span, " (" + literal + ")"));
        });
        Tokens update = Passage.text("UPDATE " + ignore() + copy.logicalName() + " SET")
                .then(Passage.of(new Span(given.body().updatesAt(), given.body().returningAt()), values))
                .then(" WHERE " + conflict.condition())
                .statement(tokens, given.session());
        return new Route.Change(update, true, updated -> {
            long changed = Counts.of(updated.info())[1];
            long duplicates = given.head().ignores() ? 1 - changed : updated.affectedRows();
            tally.add(1, updated.affectedRows() + changed, duplicates);
            if (changed > 0) {
                tally.updated(conflict.id());
            }
            return next();
        });
    }
}
